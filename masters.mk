# `make masters` trains the four shipped players again, in about an hour of one core; `make master-spicy` trains one.
# The trainer has changed since they were made, so check a new one before you ship it: `make bench ONLY=ladders`.
# Go da Cheese's had 7e5 games, and then 3e5 more from `--start master`. The lists are other guesses at the stand-ins.

MASTER_spicy := --players 2:6 --games 3e6 --vary end_depth=10:80 \
	--vary we_love_chili,start_it_up,turn_it_up,spice_raider,change_your_luck,copy_cat

MASTER_rummy111 := --players 2:5 --games 4e5 --vary hand_size=9:15 --vary finish_bonus=0:10 --vary target=30:100:10 \
	--vary run --vary "hand_sizes=[12,13],[12,14],[13,12],[14,12],[11,14],[14,11]" \
	--vary "clowns=[1,1,1,1,1,1,1,1,1,1],[4,1,2,1,3,1,2,1,3,2],[1,2,3,4,1,2,3,4,1,2],[2,2,2,2,2,3,3,3,3,4]"

MASTER_moustache := --players 3:6 --games 1e6 --vary pool,chameleons,jokers,crown,token_luck --vary objective_count=0:4 \
	--vary "stars=[0,0,0,1,2,3,2,1,0,0,0],[0,1,1,2,2,3,2,2,1,1,0],[0,0,1,1,1,2,1,1,1,0,0],[1,1,1,1,1,1,1,1,1,1,1]"

MASTER_cheese := --players 3:5 --games 1e6 --vary marked,cat_reach --vary hand_limit=3:9:3 --vary cat_catch=1:5 \
	--vary "cheeses=[2,2,3,3,3,3,4,4,4,5,5],[2,2,2,2,3,3,3,4,4,5,5],[2,3,3,3,4,4,4,4,5,5,5],[2,2,2,2,2,3,3,3,3,4,5]"

masters: $(STUDIES:%=master-%)

master-%: venv
	mkdir -p out/masters
	$(BIN)/montecard learn $* $(MASTER_$*) --seed 1 --save out/masters/$*.player $(MORE)
	cp out/masters/$*.player strategies/games/$*/master.player

# A guide comes from a master and is measured against it, so `make guides` follows. It also rewrites the games' pages.
# Moustache's rules are each worth little, so its search needs many games. MyRummy's are worth much, and slow to follow.
GUIDE_spicy := --budget 4e5 --games 5000
GUIDE_cheese := --budget 1.5e6 --games 5000
GUIDE_moustache := --budget 1.5e6
GUIDE_rummy111 := --budget 1e5 --games 4000

guides: $(STUDIES:%=guide-%)

guide-%: venv
	mkdir -p out/guides montecard/guides
	$(BIN)/montecard guide $* $(GUIDE_$*) --seed 1 --json $(MORE) > out/guides/$*.json
	cp out/guides/$*.json montecard/guides/$*.json
	$(BIN)/python -m tests.guides $*
