"""The ladder: who plays, the games they played, and the ratings that follow from them."""
