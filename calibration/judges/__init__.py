"""`miyar judge`: plans the calls that a judge lacks, makes them, and stores each verdict as it arrives."""
