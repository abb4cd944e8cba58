//! Selects the files that an LMP run judges, from Git or a folder.
