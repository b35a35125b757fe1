/* Cuts a call into fragments and lays out its working memory. */
#include "run/operation.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "run/frames.h"

/* Fragments are equal but for the last, and where they are long enough they cut evenly into blocks
 * of whole cache lines. */
void operation_cut(size_t longest, struct operation *operation)
{
  const struct data *data = &operation->data;
  const size_t blocks = operation->program->vector ? (size_t)operation->program->blocks : 1;
  operation->fragment_bytes = data->bytes;
  operation->fragments = 1;
  if (data->bytes > longest) {
    size_t grain = data->unit * blocks;
    if (CACHE_LINE % data->unit == 0 && longest >= 16 * blocks * CACHE_LINE)
      grain = blocks * CACHE_LINE;
    else if (longest < 4 * grain)
      grain = data->unit;
    const size_t even = DIVIDE_UP(data->bytes, DIVIDE_UP(data->bytes, longest));
    operation->fragment_bytes = LESSER(round_up(even, grain), data->bytes);
    operation->fragments = DIVIDE_UP(data->bytes, operation->fragment_bytes);
  }
  operation->first_block = operation->fragment_bytes;
  operation->first_longer = 0;
  if (blocks > 1) {
    const size_t units = operation->fragment_bytes / data->unit;
    operation->first_block = units / blocks * data->unit;
    operation->first_longer = units % blocks;
  }
}

static size_t fragment_of_rank(const struct operation *operation, int rank)
{
  return LESSER(operation->data.sizes[rank].bytes, operation->fragment_bytes);
}

/* Uneven blocks are measured one by one, since a single long one says nothing of the others. */
static size_t uneven_pack_bytes(const struct operation *operation)
{
  const struct program *program = operation->program;
  size_t most = 0;
  for (const struct round *round = program->rounds; round < program->rounds + program->round_count;
       round++) {
    size_t bytes = 0;
    for (int i = 0; i < round->sends + round->receives; i++) {
      const struct message *message = &program->messages[round->first_message + i];
      bytes += message->may_pack && message->is_framed ? frame_room(operation, message) : 0;
      for (int j = 0; message->may_pack && !message->is_framed && j < message->pieces; j++) {
        const struct piece *piece = &program->pieces[message->first_piece + j];
        const int area = i < round->sends ? piece->from_area : piece->to_area;
        const int first = i < round->sends ? piece->from : piece->to;
        for (int index = first; index < first + piece->count; index++)
          bytes += area == AREA_SCRATCH ? fragment_of_rank(operation, program->scratch_owner[index])
                                        : LESSER(operation->buffers[area].table[index].bytes,
                                                 operation->fragment_bytes);
      }
    }
    most = GREATER(most, bytes);
  }
  return most;
}

/* Hands out the workspace in aligned parts; with no memory yet, it only adds them up. */
static void *carve(char *memory, size_t *used, size_t bytes)
{
  void *part = memory ? memory + *used : NULL;
  *used += round_up(bytes, CACHE_LINE);
  return part;
}

static size_t lay_out(char *memory, size_t scratch, size_t pack_buffer, struct operation *operation)
{
  const struct data *data = &operation->data;
  const size_t widest = (size_t)operation->program->widest_round,
               stages = (size_t)operation->stage_count;
  size_t used = 0;
  operation->requests = carve(memory, &used, stages * widest * sizeof(MPI_Request));
  operation->relay = data->short_bytes ? carve(memory, &used, sizeof(struct relay)) : NULL;
  operation->completed = carve(memory, &used, stages * widest * sizeof(int));
  operation->scratch_offsets = carve(
      memory, &used, data->sizes ? (size_t)operation->program->scratch_blocks * sizeof(size_t) : 0);
  operation->reduction_space =
      carve(memory, &used, data->reduction ? data->reduction->workspace_bytes : 0);
  for (struct stage *stage = operation->stages; stage < operation->stages + stages; stage++) {
    stage->requests =
        memory ? operation->requests + (size_t)(stage - operation->stages) * widest : NULL;
    stage->arrivals = carve(memory, &used, widest * sizeof *stage->arrivals);
    stage->scratch = carve(memory, &used, scratch);
    stage->pack_buffer = carve(memory, &used, pack_buffer + widest * CACHE_LINE);
  }
  return used + CACHE_LINE;
}

/* The bytes of all scratch blocks, and where each starts if `offsets` is not NULL. */
static size_t measure_scratch(const struct operation *operation, size_t *offsets)
{
  const struct program *program = operation->program;
  if (operation->data.short_bytes)
    return (size_t)program->scratch_blocks * frame_slot_bytes(operation);
  if (!operation->data.uneven)
    return (size_t)program->scratch_blocks * operation->fragment_bytes;
  size_t bytes = 0;
  for (int scratch_index = 0; scratch_index < program->scratch_blocks; scratch_index++) {
    if (offsets)
      offsets[scratch_index] = bytes;
    bytes += fragment_of_rank(operation, program->scratch_owner[scratch_index]);
  }
  return bytes;
}

/* Shared memory serves only if every rank's every round fits it, which all ranks can tell alike. */
static bool fits_shm(const struct cost_summary *summary, size_t longest_block)
{
  return longest_block <= SHM_BULK_BYTES &&
         (size_t)summary->peak_sent * longest_block + (size_t)summary->peak_messages * CACHE_LINE <=
             SHM_BULK_BYTES;
}

int operation_prepare(struct endpoint *endpoint, const struct program *program,
                      const struct cost_summary *summary, size_t longest, const struct data *data,
                      enum sharing wanted, struct workspace *workspace, struct operation *operation)
{
  operation->endpoint = endpoint;
  operation->program = program;
  operation->data = *data;
  const struct shm *shm = &endpoint->shm;
  if (wanted == SHARING_SINGLE_COPY && (!shm->has_all || shm->single_copy.refused))
    wanted = SHARING_IN_ORDER;
  operation->prepared_with.summary = summary;
  operation->prepared_with.longest = longest;
  operation->prepared_with.workspace = workspace;
  operation_cut(wanted == SHARING_SINGLE_COPY ? data->bytes : longest, operation);
  const size_t longest_block = operation->first_block + (operation->first_longer ? data->unit : 0);
  /* A short budget may have left shared memory too few stages to keep the network busy. */
  const size_t stages = LESSER(operation->fragments, PIPELINE_STAGES);
  const bool in_order = wanted == SHARING_IN_ORDER && fits_shm(summary, longest_block) &&
                        (shm->has_all || stages <= (size_t)shm->stages);
  operation->sharing = wanted == SHARING_IN_ORDER && !in_order ? SHARING_NONE : wanted;
  /* What a program has written last is still in the core's cache, and it reads the results from
   * their start. */
  operation->backwards = wanted != SHARING_NONE && shm->has_all;
  operation->whole_runs =
      program->vector || (!data->uneven && operation->fragments == 1 && summary->blocks == 1);
  operation->plain_rows = operation->whole_runs && !program->vector;
  operation->stage_count = in_order ? LESSER((int)stages, shm->stages) : (int)stages;
  operation->fast_path = in_order && shm->has_all && !program->packs_copies;

  const size_t scratch = measure_scratch(operation, NULL);
  const size_t pack_buffer = operation->fast_path ? 0
                             : data->uneven       ? uneven_pack_bytes(operation)
                                                  : (size_t)program->packed_blocks * longest_block;
  const size_t bytes = lay_out(NULL, scratch, pack_buffer, operation);
  TRY(workspace_fit(workspace, bytes));
  lay_out(workspace->memory, scratch, pack_buffer, operation);
  measure_scratch(operation, operation->scratch_offsets);
  for (int i = 0; i < operation->stage_count * program->widest_round; i++)
    operation->requests[i] = MPI_REQUEST_NULL;
  return 0;
}
