"""The settings of a run, and the rules that choose those which the user leaves open."""
