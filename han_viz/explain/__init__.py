"""From any classifier and a text to an explanation: attention, and each kind of evidence."""
