"""One trainer for every model. It works from prepared data and imports no parser."""
