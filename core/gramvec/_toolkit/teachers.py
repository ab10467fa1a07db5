"""Loading a teacher, and asking it through its cache of answers."""

from gramvec._base.extras import import_from_extra
from gramvec._teacher.answers import Answers, Halves, open_answers
from gramvec._teacher.loading import LoadedTeacher, Teacher, load_teacher
from gramvec._teacher.records import TEACHER_MAP
