// R looks for this symbol; the Rust library registers the routines.
void R_init_mazeru_extendr(void *dll);

void R_init_mazeru(void *dll) { R_init_mazeru_extendr(dll); }
