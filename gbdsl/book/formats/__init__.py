"""Each format renders the one document of `gbdsl.book.document`."""
