"""From raw mail to identities, text and feature vectors."""
