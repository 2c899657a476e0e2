"""Ruby, with gems, minitest and RSpec."""

from buildaudit.knowledge.facts import MACROS, Ecosystem, Language, RunnerLine, Tool, Traceless, table, words
from buildaudit.knowledge.failure_rules import CONFIGURE, NETWORK, REASONS, RUNTIME, TESTS

_RUBY = Language(
    used="the gem {} was used",
    names={r"rubygem\((.+)\)": "rubygem(rake)", r"rubygem-(.+)": "rubygem-rake"},
    package_word="ruby",
    loaders=("ruby", "gem", "rake", "bundle", "rspec"),
    paths={r".*/gems/([A-Za-z][\w-]*?)-\d": "/usr/share/gems/gems/rake-13.2/lib/rake.rb"},
    has_commands=True,
)

ECOSYSTEM = Ecosystem(
    languages={"ruby": _RUBY},
    prefixes=words("rubygem"),
    macro_prefixes=words("ruby gem"),
    commands=table("""
        ruby-devel: ruby gem
        rubygems rubygems-devel ruby: gem
        rubygem-bundler: bundle
        rubygem-ronn-ng: ronn
    """),
    covers=table("ruby-devel rubygems-devel: ruby rubygems"),
    needs=table("""
        rubygem-*: rubygems
        rubygems: ruby
    """),
    entry_points=words("ruby*-devel"),
    traceless=(Traceless(MACROS, "rubygems-devel", "rubygems-devel"),),
    tools=(Tool("the test runner", "rubygem-rspec", ("test",), "rubygem-rspec", weight=20),),
    interpreters=("ruby",),
    runs_silently=table("gem rake: *"),
    echoed=words("ruby ronn"),
    traced=words("bundle gem rake rspec ruby"),
    signatures={("ruby", "minitest"): [" assertions, "], ("ruby", "rspec"): [" examples, "]},
    runner_lines=(
        RunnerLine(
            "minitest",
            (" runs, ", " tests, "),
            r"(?P<total>\d+) \w+, \d+ assertions(?P<counted>(?:, \d+ \w+)+)",
            "3 runs, 9 assertions, 1 failures, 0 errors, 0 skips",
            1,
        ),
        RunnerLine(
            "rspec",
            (" examples, ",),
            r"(?P<total>\d+) examples(?P<counted>(?:, \d+ \w+)+)",
            "3 examples, 1 failure",
            1,
        ),
    ),
    resolvers=words("bundle bundler"),
    macros=table("rubygems-devel: %gem_"),
    suggestions=table("""
        ruby-devel: ruby.h
    """),
    suggesters={"gem": lambda path: None if path.startswith(".") else f"rubygem({path.partition('/')[0]})"},
)


# In the style of a spec, both the class and the test are named by a phrase.
_MINITEST = r"(?P<test>[\w:]+#\S+?|\S{gap}#test_{gap})"

FAILURES = [
    NETWORK.likely(
        r"(?P<what><<Could not fetch specs from>> \S+)", "Could not fetch specs from https://gems.example/"
    ),
    NETWORK.likely(
        r"(?P<what><<Unable to download data from>> \S+)",
        "Unable to download data from https://gems.example/ - no such name",
    ),
    NETWORK.likely(
        "(?P<what><<Could not reach host>> {name})", "Could not reach host gems.example. Check your network"
    ),
    TESTS.test(r"<<rspec ./>>(?P<test>\S+) # {rest}", "rspec ./spec/a_spec.rb:12 # A parses"),
    TESTS.test(
        rf"<<Failure:>>{{nl}}{_MINITEST}(?: \[\S+\])?:{{eol}}(?:{{nl}}(?!--- )(?P<why>\S{{rest}}))?",
        "  1) Failure:\nATest#test_b [test/a_test.rb:9]:\nExpected: 1",
    ),
    TESTS.test(
        rf"(?<!\S)<<Error:>>{{nl}}{_MINITEST}:{{eol}}{{nl}}(?P<why>{{rest}})",
        "  1) Error:\nATest#test_b:\nNoMethodError: undefined method 'c'",
    ),
    TESTS.test(r"<<Failure: >>(?P<test>test[_:]{gap}\([A-Z]{gap}\))", "Failure: test_b(ATest)"),
    TESTS.test(
        r"{bol}<<Error: >>(?P<test>test[_:]{gap}\([A-Z]{gap}\))(?:: (?P<why>{rest}))?",
        "Error: test: reads a file(TC_A): NameError: uninitialized constant B",
    ),
    TESTS.test(
        r"<<Failing Scenarios:>>{nl}cucumber (?:-p \S+ )?(?P<test>\S+)",
        "Failing Scenarios:\ncucumber features/a.feature:3 # Scenario: Parses",
    ),
    REASONS.detail("(?P<what><<Failure/Error:>> {rest})", "     Failure/Error: expect(a).to eq 1"),
    CONFIGURE.fatal(
        r"<<mkmf.rb can't find header files for ruby>> at \S+/(?P<header>ruby\.h)",
        "mkmf.rb can't find header files for ruby at /usr/share/include/ruby.h",
        says="The header {header} was not found",
    ),
    RUNTIME.missing(
        "<<cannot load such file -->> (?P<gem>{name})",
        "in 'require': cannot load such file -- minitest/autorun (LoadError)",
        says="Ruby could not load {gem}",
    ),
    RUNTIME.missing(
        r"<<Could not find >>(?:gem )?'(?P<gem>{name})(?:' \(| \(|' in ){rest}",
        "Could not find 'rake' (>= 12) among 40 total gem(s)",
        fetches=True,
    ),
    RUNTIME.missing(
        "{word} <<requires Ruby version>> {rest}",
        "\ta requires Ruby version >= 3.2. The current one is 3.0.7.",
    ),
    RUNTIME.likely(
        r"{word}\.rb:\d+:in {gap}: (?P<what>{gap}\(\w+<<Error)>>)",
        "a.rb:3:in 'b': undefined method 'exists?' for class File (NoMethodError)",
        says="{what}",
        last=True,
    ),
]
