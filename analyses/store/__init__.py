"""The folder of `--out`: what was asked, the sums played so far, the result, and any games that were kept.

This is format 1, which every later version opens; `tests/fixtures/` has a result of each kind. Keys may be added. All
new files are written under other names before any is renamed into place, but `sums.jsonl` also grows by lines.

result.json     The result, as `--json` prints it. A partial one never replaces a complete one.
manifest.json   `format`; `kind`, the command; `seed`; `complete`; `montecard`, with its `version`, a hash of its
                `source`, and the `versions` of the seating, sums and text rules; `experiment`, which is all that fixes
                the games but their number; and `files`, a list with the SHA-256 of each of montecard's files, or with
                two while the file is being replaced. Without `versions`, a result opens but may not be extensible.
sums.jsonl      A JSON object a line, which starts with `check`, the CRC-32 of what follows that key's comma. The first
                is a copy of the manifest. The others have the `sums` and `seconds` of blocks `start` to `stop` - 1 of
                one `task`, a hash of all that they depend on; `ended` says that no more were asked for. Lines may
                overlap, and only a montecard with the same `versions` reads them.
games/, events/, decisions.parquet/
                Kept rows. Each file's footer lists its blocks and games under the key `montecard`, and in an event's
                file all the game's events under `montecard events`, so that a lost table is noticed. A damaged file is
                renamed `_damaged-...`, which Parquet readers skip, and its games are played again.
players/        The players that were trained on demand.
earlier-N/      Results that a later one did not include.
.lock           Locked while a command writes, so that a second is refused. It never has to be removed.
"""
