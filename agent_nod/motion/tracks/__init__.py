"""A head's path through time, and the tables that hold one."""
