"""The SQLite database: connections, migrations, backups, and the tables that several features share."""
