"""The store's logic, in SQL that SQLite and PostgreSQL both accept. Each function is given a connection."""
