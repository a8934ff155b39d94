# These need Go, Node 22 or later, and for `test` unzip and aws-lambda-rie.
# The Makefile one level up installs the tools and calls these.

DEST ?= .
ZIPS := $(foreach program,onevent iscomplete,$(program)-arm64.zip $(program)-x86_64.zip)
MODULES := node_modules/.package-lock.json
OLDEST_MODULES := oldest/node_modules/.package-lock.json
# A copy of the package here finds the lowest CDK release of the peer range. jsii builds
# that copy, so that the bindings name no type which an app's release might lack.
ON_OLDEST := oldest/package
NODE_TEST := JSII_DEPRECATED=fail node --test --test-reporter spec

.PHONY: lint test pack bindings build contents

lint: $(MODULES)
	npx tsc --noEmit
	npx eslint --max-warnings 0
	npx prettier --check --log-level warn .

test: bindings
	$(MAKE) -C .. bin/ekscfn
	$(NODE_TEST) 'build/test/*.test.js'
	cp -R build/test $(ON_OLDEST)/build
	$(NODE_TEST) $(foreach name,cluster network nodegroups stacks swap,$(ON_OLDEST)/build/test/$(name).test.js)

# npm makes `contents` first, so that a plain `npm pack` cannot leave the binaries out.
pack:
	npm pack --loglevel warn --pack-destination "$(DEST)"

# The npm tarball and the source of each other language's package, in bindings/.
bindings: contents
	rm -rf bindings
	cp -R lambda LICENSE $(ON_OLDEST)
	npx jsii-pacmak --code-only --pack-command 'npm pack --ignore-scripts' --outdir "$(CURDIR)/bindings" $(ON_OLDEST)

build: $(MODULES) $(OLDEST_MODULES)
	rm -rf build $(ON_OLDEST)
	npx tsc
	mkdir $(ON_OLDEST)
	cp -R lib package.json README.md tsconfig.json tsconfig.jsii.json $(ON_OLDEST)
	cd $(ON_OLDEST) && npm pkg set --json devDependencies="$$(npm --prefix .. pkg get dependencies)"
	npx jsii --fail-on-warnings $(ON_OLDEST)
	cp -R $(ON_OLDEST)/build $(ON_OLDEST)/.jsii .

# The benchmark runs the CDK's own handlers with this, and needs nothing else of the build.
build/test/node-runtime.js: test/node-runtime.ts $(MODULES)
	npx tsc

contents: build
	$(MAKE) -C .. $(ZIPS:%=dist/%)
	mkdir -p lambda
	cp $(ZIPS:%=../dist/%) lambda
	cp ../LICENSE .

$(MODULES) $(OLDEST_MODULES): %node_modules/.package-lock.json: %package-lock.json
	cd ./$* && npm ci --ignore-scripts --no-audit --no-fund
