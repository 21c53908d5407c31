"""`padseatctl monitor`. Text from outside is only ever put into `Text`, never read as markup."""
