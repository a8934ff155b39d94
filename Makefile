# `make` lists the targets. build, test, demo and soak need only Go; the others
# install their tools into $(TOOLS), which takes micromamba.

# Outside the checkout, so that clones share it.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ekscfn
export PATH := $(TOOLS)/bin:$(TOOLS)/conda/bin:$(PATH)
# With its default shell, an older make runs simple commands itself and ignores that PATH.
SHELL := sh

FUNCTIONS := gateway iscomplete onevent
LAMBDA_ARCHS := arm64 x86_64
CLI_PLATFORMS := darwin-arm64 darwin-x86_64 linux-arm64 linux-x86_64 windows-x86_64

# With no commit stamped in, a program changes only when its code does.
GO_BUILD := CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w'
FUNCTION_BUILD := $(GO_BUILD) -tags=lambda.norpc
ARCHIVE := go run ./tools/archive
# $(call target,linux-x86_64) is the environment that compiles for that platform.
target = GOOS=$(firstword $(subst -, ,$1)) GOARCH=$(subst x86_64,amd64,$(lastword $(subst -, ,$1)))

include tools.mk

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help build test demo soak mutation conformance race lint integration bench dist reproducible release tools clean provider-archives FORCE

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' Makefile

build: $(addprefix bin/,ekscfn $(FUNCTIONS)) ## Build the CLI and the functions for this machine, into bin/

test: ## Run the Go tests
	go test ./...

demo: bin/ekscfn ## Create, change, upgrade, roll back and delete simulated clusters
	bin/ekscfn simulate --expect-refusal examples/demo/3-refused.yaml examples/demo/*.yaml
	bin/ekscfn simulate --expect-refusal examples/upgrade/2-stopped.yaml examples/upgrade/*.yaml

soak: ## Play the histories of two deploys, and 6,000 random ones, against the simulator
	go test ./internal/simulator/history -v -one-in 1 -faults-one-in 16 -rapid.checks 3000 -timeout 0

# Without -accept-cost among ARGS it only says what a run costs. exec lets signals reach the clean-up.
conformance: ## Test the assumptions about EKS in a real account, at a cost (docs/conformance.md)
	$(GO_BUILD) -o bin/conformance ./tools/conformance
	@exec bin/conformance $(ARGS)

# $(call mutate,PACKAGE,PERCENT) fails unless that share of the package's mutants is killed.
mutate = REAL_GO="$$(command -v go)" PATH="$(CURDIR)/tools/mutation:$$PATH" GOFLAGS=-trimpath \
	gremlins unleash --invert-logical --exclude-files gatewaytest --timeout-coefficient 20 --output-statuses lt --threshold-efficacy $2 $(ARGS) ./$1

mutation: $(GREMLINS) ## Check that the tests notice small changes to the code that decides
	$(call mutate,pkg/lifecycle,95)
	$(call mutate,pkg/stacktree,90)
	$(call mutate,internal/lambda/gateway,95)
	$(call mutate,pkg/plan,90)
	$(call mutate,pkg/state,90)

race: ## Deploy many clusters at once under the race detector, which needs a C compiler
	go test -race -count=1 -run '^TestManyClustersAtOnce$$' ./internal/simulator/stack

lint: $(LINTER) $(ACTIONLINT) $(NODE_MODULES) ## Lint all Go and TypeScript, tests included, and the workflows
	go vet -tags=integration ./...
	golangci-lint run
	actionlint .github/workflows/*.yaml
	npm --prefix integration/stepfunctions run --silent lint
	$(MAKE) -C cdk lint

integration: build provider-archives $(EMULATOR) $(CONDA) $(AWS_CLI) $(NODE_MODULES) ## Test the binaries, the state machine and the templates with third-party programs
	go test -tags=integration -count=1 ./integration
	$(MAKE) -C cdk test

bench: build $(EMULATOR) $(CONDA) $(NODE_MODULES) ## Reproduce the figures in docs/performance.md
	@$(MAKE) -C cdk build/test/node-runtime.js >&2
	@go run ./tools/bench $(ARGS)

tools: $(LINTER) $(EMULATOR) $(GREMLINS) $(CONDA) $(ACTIONLINT) $(AWS_CLI) $(NODE_MODULES) ## Install every tool that the other targets use

clean: ## Remove what was built
	rm -rf bin dist .aws-sam cdk/.jsii cdk/bindings cdk/build cdk/lambda cdk/oldest/package

# Binaries. Go knows best what is stale, so it is always asked.

bin/ekscfn: FORCE
	$(GO_BUILD) -o $@ ./cmd/ekscfn

$(FUNCTIONS:%=bin/%): bin/%: FORCE
	$(FUNCTION_BUILD) -o $@ ./cmd/$*

# `sam build` calls build-<LogicalId> for each function of template.yaml. It does not say for which
# architecture, and a deploy may change that later. So both are built, and a script picks one at start.
define sam_build
$(call target,linux-arm64) $(FUNCTION_BUILD) -o "$(ARTIFACTS_DIR)/aarch64" ./cmd/$1
$(call target,linux-x86_64) $(FUNCTION_BUILD) -o "$(ARTIFACTS_DIR)/x86_64" ./cmd/$1
printf '#!/bin/sh\nexec "$${0%%/*}/$$(uname -m)"\n' > "$(ARTIFACTS_DIR)/bootstrap"
chmod +x "$(ARTIFACTS_DIR)/bootstrap"
endef

build-GatewayFunction build-ResponderFunction:
	$(call sam_build,gateway)

build-OnEventFunction:
	$(call sam_build,onevent)

build-IsCompleteFunction:
	$(call sam_build,iscomplete)

# Releases.

BINDINGS := dotnet go java python
VERSION := $(shell sed -n 's/^const version = "\(.*\)"/\1/p' cmd/ekscfn/main.go)
CLI_ARCHIVES := $(foreach platform,$(CLI_PLATFORMS),dist/ekscfn-$(platform).$(if $(findstring windows,$(platform)),zip,tar.gz))
MAX_FUNCTION_BYTES := 5000000

dist: provider-archives $(CLI_ARCHIVES) $(CONDA) ## Pack the provider, the CLI and the CDK packages, with checksums, into dist/
	rm -f dist/ekscfn-cdk-*
	$(MAKE) -C cdk bindings
	$(MAKE) $(BINDINGS:%=dist/ekscfn-cdk-%.zip)
	cp cdk/bindings/js/*.tgz dist/ekscfn-cdk-$(VERSION).tgz
	cd dist && shasum -a 256 *.zip *.tar.gz *.tgz > SHA256SUMS

provider-archives: $(LAMBDA_ARCHS:%=dist/provider-%.zip)

release: ## Publish dist/ as the GitHub release of TAG, which has to name this version
	@test "$$TAG" = v$(VERSION) || { echo "TAG is '$$TAG', but the source is v$(VERSION)"; exit 1; }
	$(MAKE) dist
	gh release create v$(VERSION) --verify-tag --title "ekscfn $(VERSION)" --notes "CHANGELOG.md has the changes and the upgrade steps." dist/*

reproducible: dist ## Check that a clone of this commit, built with an empty cache, packs the same bytes
	tmp=$$(mktemp -d) && trap 'rm -rf "$$tmp"' EXIT && git clone --quiet . "$$tmp/clone" && \
		GOCACHE="$$tmp/cache" $(MAKE) -C "$$tmp/clone" dist && diff dist/SHA256SUMS "$$tmp/clone/dist/SHA256SUMS"

# $(call function_zip,onevent,arm64)
define function_zip
dist/$1-$2.zip: FORCE
	$(call target,linux-$2) $(FUNCTION_BUILD) -o bin/linux-$2/$1/bootstrap ./cmd/$1
	$(ARCHIVE) $$@ bin/linux-$2/$1/bootstrap
	@test $$$$(wc -c < $$@) -lt $(MAX_FUNCTION_BYTES) || { echo "$$@ is over $(MAX_FUNCTION_BYTES) bytes"; exit 1; }
endef
$(foreach arch,$(LAMBDA_ARCHS),$(foreach function,$(FUNCTIONS),$(eval $(call function_zip,$(function),$(arch)))))

dist/provider-%.zip: $(foreach function,$(FUNCTIONS),dist/$(function)-%.zip)
	go run ./tools/prebuilt $* < template.yaml > bin/linux-$*/template.yaml
	$(ARCHIVE) $@ bin/linux-$*/template.yaml waiter.asl.json $^ LICENSE

$(BINDINGS:%=dist/ekscfn-cdk-%.zip): dist/ekscfn-cdk-%.zip: FORCE
	$(ARCHIVE) $@ cdk/bindings/$*

dist/ekscfn-%.tar.gz: FORCE
	$(call target,$*) $(GO_BUILD) -o bin/$*/ekscfn ./cmd/ekscfn
	$(ARCHIVE) $@ bin/$*/ekscfn LICENSE

dist/ekscfn-%.zip: FORCE
	$(call target,$*) $(GO_BUILD) -o bin/$*/ekscfn.exe ./cmd/ekscfn
	$(ARCHIVE) $@ bin/$*/ekscfn.exe LICENSE
