-- The purge reads entries_by_status, which spares every join and confirm a write.
DROP INDEX entries_to_purge;
