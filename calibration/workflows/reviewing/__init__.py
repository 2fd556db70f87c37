"""The reviewer's side of a project: the only code that answers the card, and what keeps a label blind."""
