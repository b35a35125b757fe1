/* An alltoall with one message for each pair of hosts, on the blocks of LAYOUT_PAIRS. */
#include "algs/descriptions.h"

#include "base/numbers.h"

/* The ranks of a host act as its *agents* for runs of the hosts. */
static int first_host_of_agent(const struct tier *hosts, int agent, int agents)
{
  return (int)DIVIDE_UP((long long)agent * hosts->groups, agents);
}

/* The one among these members of a host. */
static int agent_for_host(const struct tier *hosts, struct span members, int host)
{
  return members.first + (int)((long long)host * members.count / hosts->groups);
}

static struct span clients_of_agent(const struct hierarchy *hierarchy, int agent, int agents)
{
  const struct tier *hosts = &hierarchy->tiers[hierarchy->hosts];
  const int first =
      hierarchy_first(hierarchy, hierarchy->hosts, first_host_of_agent(hosts, agent, agents));
  const int end =
      hierarchy_first(hierarchy, hierarchy->hosts, first_host_of_agent(hosts, agent + 1, agents));
  return blocks(first, end - first);
}

/* Agents collect their host's blocks, exchange one message for each pair of hosts, and hand out. */
void aggregated_alltoall(struct schedule *schedule, const struct team *team)
{
  const struct hierarchy *hierarchy = &team->hierarchy;
  const struct tier *hosts = &hierarchy->tiers[hierarchy->hosts];
  const int my_host = hierarchy_group(hierarchy, hierarchy->hosts, schedule->position);
  const struct span locals = hierarchy_members(hierarchy, hierarchy->hosts, my_host);
  const int agents = locals.count, me = schedule->position - locals.first;
  const struct span clients = clients_of_agent(hierarchy, me, agents);
  /* Two tables of spare blocks: by agent and client, and by client and agent. */
  const int outgoing = 2 * team->size, incoming = outgoing + agents * clients.count;

  schedule_round(schedule);
  for (int turn = 1; turn <= agents; turn++) {
    const int agent = (me + turn) % agents;
    schedule_add(schedule, SEND, locals.first + agent, clients_of_agent(hierarchy, agent, agents));
    schedule_add(schedule, RECEIVE, locals.first + agent,
                 blocks(outgoing + agent * clients.count, clients.count));
  }
  schedule_round(schedule);
  /* Hosts start at different peers, or the last would get all its messages at once. */
  const int first = first_host_of_agent(hosts, me, agents);
  const int count = first_host_of_agent(hosts, me + 1, agents) - first;
  for (int turn = 1; turn <= count; turn++) {
    const struct span to =
        hierarchy_members(hierarchy, hierarchy->hosts, first + (my_host + turn) % count);
    const struct span from =
        hierarchy_members(hierarchy, hierarchy->hosts, first + wrap(my_host - turn, count));
    schedule_add(
        schedule, SEND, agent_for_host(hosts, to, my_host),
        (struct span){outgoing + to.first - clients.first, to.count, agents, clients.count});
    schedule_add(schedule, RECEIVE, agent_for_host(hosts, from, my_host),
                 blocks(incoming + (from.first - clients.first) * agents, from.count * agents));
  }
  schedule_round(schedule);
  for (int turn = 1; turn <= agents; turn++) {
    const int agent = (me + turn) % agents;
    const struct span theirs = clients_of_agent(hierarchy, agent, agents);
    schedule_add(schedule, SEND, locals.first + agent,
                 (struct span){incoming + agent, 1, clients.count, agents});
    schedule_add(schedule, RECEIVE, locals.first + agent,
                 blocks(team->size + theirs.first, theirs.count));
  }
}
