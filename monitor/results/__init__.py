"""What becomes of a result: its redaction, its recording and its retention."""
