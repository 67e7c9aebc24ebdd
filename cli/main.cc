#include "cli/parser/command_line.h"

int main(int argc, char** argv) { return worldkeep::cli::Run(argc, argv); }
