# The pages that the program writes: an index, and each page that it links to. test/cli/reference.bats fails when
# they are out of date.

REFERENCE := docs/operators/reference

.PHONY: docs
docs: $(BUILD)/opsrun
	$< list reference >$(BUILD)/reference.md
	mv $(BUILD)/reference.md $(REFERENCE).md
	rm -f $(REFERENCE)/*.md
	mkdir -p $(REFERENCE)
	set -e; for page in $$(sed -n 's|^## .*(reference/\(.*\))$$|\1|p' $(REFERENCE).md); do \
		$< list reference $$page >$(REFERENCE)/$$page; \
	done
