"""`miyar report` and `status`: joins the features into one view, and works out the next step."""
