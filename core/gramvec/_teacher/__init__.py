"""Running a teacher, for `teach` and for collections. Its packages load only when one is used."""
