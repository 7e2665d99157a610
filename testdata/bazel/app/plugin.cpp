// A library that the program has among its `srcs`.
int version() { return 1; }
