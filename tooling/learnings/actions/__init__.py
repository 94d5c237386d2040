"""One function for each thing that a user does: a typed request in, a typed result out, and no printing."""
