"""The values that messages carry: utterances, plans and errors."""
