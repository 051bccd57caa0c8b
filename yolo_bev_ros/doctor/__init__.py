"""What a fitter checks on deck. Each check that is not in order has its remedy under `values["advice"]`."""
