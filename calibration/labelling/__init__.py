"""Reviewers' work: the sample, its queue, the review form's server side, disputes and the team."""
