"""One module for each job of `Project`: the steps that join formats, the store and the analysis."""
