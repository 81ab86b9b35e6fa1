"""The parts of `laneway init`: its questions, and the files that it writes."""
