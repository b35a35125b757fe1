/* Late ranks and noise in the untimed calls, which remap's measurements must see through. */
#ifndef REMAP_BENCH_DISTURBANCE_H
#define REMAP_BENCH_DISTURBANCE_H

/* Around a call of about so many nanoseconds. Each rank comes up to ten times that late, and under
 * SimGrid one call in four loses up to its own length to a rank that stalls. */
void disturbance_begin(int nanoseconds);
void disturbance_end(void);

#endif
