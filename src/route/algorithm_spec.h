/* An *algorithm spec* is what a user asks of a collective: "auto", "native", or an algorithm with
 * optional parameters, as in "knomial:radix=4:segment=64K". */
#ifndef REMAP_ROUTE_ALGORITHM_SPEC_H
#define REMAP_ROUTE_ALGORITHM_SPEC_H

#include "algs/algorithm.h"
#include "base/text.h"

enum { SPEC_RADIX_MOST = 1024, SPEC_SEGMENT_MOST = 1 << 30 };

enum flatness { FLAT_ANY, FLAT_NO, FLAT_YES };

/* Whatever is zero is left to the cost model. */
struct algorithm_spec {
  const struct algorithm *algorithm;
  bool native;
  int radix, host_radix;
  enum flatness flat;
  size_t segment; /* bytes in the largest message of a fragment */
};

static inline bool spec_equals(const struct algorithm_spec *a, const struct algorithm_spec *b)
{
  return a->algorithm == b->algorithm && a->native == b->native && a->radix == b->radix &&
         a->host_radix == b->host_radix && a->flat == b->flat && a->segment == b->segment;
}

/* ERROR_INFO_VALUE, with the valid values in the message. */
int spec_parse(enum collective collective, const char *text, struct algorithm_spec *spec);

/* The spec for one of the collective's algorithms, which must exist. */
struct algorithm_spec spec_naming(enum collective collective, const char *algorithm);

/* The spec that allows this variant alone. */
struct algorithm_spec spec_of_variant(const struct variant *variant);

/* Appends what spec_parse() reads back as this spec. */
int spec_write(const struct algorithm_spec *spec, struct text_buffer *out);

/* Writes what spec_parse() reads back as exactly this variant. */
void variant_format(const struct variant *variant, size_t size, char *text);

#endif
