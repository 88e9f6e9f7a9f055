# `make masters` trains all the shipped players again (`make -j2 masters` two games at once), puts them in place, and
# fails unless they pass their checks. `make master-spicy` does so for one game. An interrupted training goes on.
masters: $(STUDIES:%=master-%)

master-%: venv
	$(BIN)/python -m tools.masters out/masters $*
	cp out/masters/$*/*.player strategies/games/$*/masters/
	$(BIN)/python -m tools.master_checks $*

# A guide comes from a master and is measured against it, so `make guides` follows. It also rewrites the games' pages.
# Moustache's rules are each worth little, so its search needs many games. MyRummy's are worth much, and slow to follow.
GUIDE_spicy := --budget 6e5 --games 20000
GUIDE_cheese := --budget 8e5 --games 20000
GUIDE_moustache := --budget 1e6 --games 30000
GUIDE_rummy111 := --budget 3e5 --games 24000

guides: $(STUDIES:%=guide-%)

guide-%: venv
	mkdir -p out/guides montecard/guides
	$(BIN)/montecard guide $* $(GUIDE_$*) --seed 1 --json $(MORE) > out/guides/$*.json
	cp out/guides/$*.json montecard/guides/$*.json
	$(BIN)/python -m tests.guides $*
