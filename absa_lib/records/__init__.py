"""What a run is, the record that it leaves, and the folder that keeps records."""
