#ifndef REMAP_PMPI_INTERCEPT_WITHDRAW_H
#define REMAP_PMPI_INTERCEPT_WITHDRAW_H

/* Makes it look as if we had never defined the functions that the program's MPI lacks. */
void symbols_withdraw(void);

#endif
