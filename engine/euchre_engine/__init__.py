"""The rules of Euchre as values and state machines, with no I/O and no clock."""
