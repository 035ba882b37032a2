"""The only user of imapclient: sign-in, folders, waiting and safe moves."""
