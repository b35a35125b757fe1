/* remap export */
#include "tools/remap/launch/launcher.h"
#include "tools/remap/launch/launchfile.h"
#include "tools/remap/output/document.h"
#include "tools/remap/planner/planner.h"

enum { FORMAT_RANKFILE, FORMAT_HYDRA, FORMAT_SLURM, FORMAT_CRAY, FORMAT_ORDER };

static const char *const format_names[] = {"rankfile", "hydra", "slurm", "cray", "order", NULL};
static launchfile_writer *const writers[] = {launchfile_write_rankfile, launchfile_write_hydra,
                                             launchfile_write_hosts, launchfile_write_cray,
                                             launchfile_write_order};

static int format_use(int format, const char *path, int ranks, struct text_buffer *use)
{
  switch (format) {
  case FORMAT_RANKFILE:
    return text_append(use, "mpirun -n %d %s%s PROGRAM", ranks, launcher_rankfile_flag, path);
  case FORMAT_HYDRA:
    return text_append(use, "mpiexec -n %d -f %s PROGRAM", ranks, path);
  case FORMAT_SLURM:
    return text_append(use, "SLURM_HOSTFILE=%s srun -n %d --distribution=arbitrary PROGRAM", path,
                       ranks);
  case FORMAT_CRAY:
    return text_append(use,
                       "MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=%s srun -n %d "
                       "--distribution=block:block PROGRAM",
                       path, ranks);
  default:
    return text_append(use, "REMAP_MAPPER=file:%s mpirun -n %d PROGRAM", path, ranks);
  }
}

/* Whether the hosts are called n0, n1, ... for want of a list or a file that names them. */
static bool hosts_are_invented(const struct settings *settings)
{
  const char *hosts = settings->text[SETTING_HOSTS];
  double count = 0;
  if (settings->text[SETTING_MACHINE] || settings->text[SETTING_NETWORK])
    return false;
  return hosts ? text_to_real(hosts, &count) : !settings->text[SETTING_RANKFILE];
}

static int warn(int format, const struct settings *settings, const struct machine *machine,
                const struct outcome *outcome, struct document *document)
{
  if (outcome->warning)
    TRY(document_warn(document, "%s", outcome->warning));
  if (format <= FORMAT_SLURM && hosts_are_invented(settings))
    TRY(document_warn(
        document,
        "host names such as %s are made up; give the real ones with --hosts LIST or --machine FILE",
        machine->host_names[0]));
  if (format == FORMAT_CRAY && machine->notes[NOTE_UNEVEN_HOSTS])
    TRY(document_warn(
        document,
        "MPICH_RANK_ORDER names no hosts, so each must get as many ranks as it has here"));
  return document_add_warnings(document, machine);
}

static int report(int format, const struct settings *settings, const struct machine *machine,
                  const struct outcome *outcome, struct output *file, struct document *document)
{
  static const struct column columns[] = {{"format", "format", UNIT_TEXT},
                                          {"algorithm", "algorithm", UNIT_TEXT},
                                          {"mapper", "order by", UNIT_TEXT},
                                          {"use", "use", UNIT_TEXT},
                                          {0}};
  AUTO(table_destroy) struct table facts = {.title = file->path, .columns = columns};
  AUTO(text_buffer_destroy) struct text_buffer text = {0};
  AUTO(text_buffer_destroy) struct text_buffer use = {0};
  TRY(writers[format](machine, outcome->order, &text));
  if (file->path || document->text) {
    fwrite(text.text, 1, text.length, file->stream);
    TRY(output_commit(file));
  }
  document->text = file->path ? document->text : NULL;
  AUTO(text_buffer_destroy) struct text_buffer path = {0};
  TRY(text_append_for_shell(&path, file->path ? file->path : "FILE"));
  TRY(format_use(format, path.text, machine->ranks, &use));
  TRY(TABLE_ADD(&facts, {.text = format_names[format]},
                {.text = *outcome->algorithm ? outcome->algorithm : NULL},
                {.text = mapper_name(outcome->author)}, {.text = use.text}));
  TRY(document_begin(document, &facts));
  TRY(warn(format, settings, machine, outcome, document));
  if (format == FORMAT_RANKFILE && file->path && !launcher_takes_path(file->path))
    TRY(document_warn(document,
                      "Open MPI 5 refuses a rankfile whose path has a dash, a colon or a comma"));
  document_add_numbers(document, "order", outcome->order, machine->ranks);
  TRY(document_add_hosts(document, machine));
  return document_finish(document);
}

static int export_order(struct invocation *invocation)
{
  AUTO(document_destroy) struct document document = {0};
  AUTO(output_destroy) struct output file = {0};
  AUTO(subject_destroy) struct subject subject = {0};
  AUTO(machine_destroy) struct machine machine = {0};
  AUTO(policy_destroy) struct policy policy = {0};
  AUTO(planner_destroy) struct planner planner = {0};
  AUTO(outcome_destroy) struct outcome outcome = {0};
  const char *typed = flag_text(invocation, "format");
  int format = FORMAT_RANKFILE;
  if (typed)
    TRY(choice_find("format", typed, format_names, &format));
  TRY(document_open(invocation, &document));
  TRY(output_open(flag_text(invocation, "output"), &file));
  TRY(subject_read(invocation, &subject, &machine));
  TRY(policy_create(&invocation->settings, machine.ranks, NULL, NULL, &policy));
  planner_init(&invocation->settings, &policy, &machine, policy.mapper, &planner);
  TRY(planner_plan(&planner, &subject, &outcome));
  if (subject.graph.warning)
    TRY(document_warn(&document, "%s", subject.graph.warning));
  REQUIRE(subject.kind != SUBJECT_CALL || outcome.variant.algorithm, ERROR_USAGE,
          "a native call has no known order; give the MPI library's algorithm with --algorithm");
  return report(format, &invocation->settings, &machine, &outcome, &file, &document);
}

const struct command export_command = {
    .name = "export",
    .summary = "A planned order as a file for the launcher",
    .synopsis = "[FLAGS] --collective NAME | --grid AxBxC | --graph FILE",
    .description =
        "Plans as `remap plan` does, and writes a file that starts each rank at the place planned\n"
        "for its position. This serves programs that cannot be relinked.\n",
    .examples = "  remap export --machine job.machine --grid 2x2 --periodic --output ranks\n"
                "  remap export --machine job.machine --graph app.0.prof --format slurm\n"
                "  remap export --topology node.xml --hosts 'nid[001-064]' --format cray \\\n"
                "               --collective allreduce --algorithm rsa --output MPICH_RANK_ORDER\n",
    .flags =
        (const struct flag[]){
            SUBJECT_FLAGS,
            {"format", "NAME",
             "rankfile (Open MPI), hydra (MPICH), slurm, cray or order [rankfile]."},
            {"output", "FILE", "Write here, and say how to launch."},
            {"json", NULL, JSON_HELP},
            {0}},
    .run = export_order};
