# The page that the program writes. test/cli/reference.bats fails when it is out of date.

.PHONY: docs
docs: $(BUILD)/opsrun
	$(BUILD)/opsrun list reference >$(BUILD)/reference.md
	mv $(BUILD)/reference.md docs/operators/reference.md
