"""One module for each topic, with a `run()` that prints its rows through `harness`."""
