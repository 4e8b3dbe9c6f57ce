# Every Ruby process loads this. It waits for RSpec or minitest, and has it write each result as it comes.
# It requires nothing: a default gem that is loaded before Bundler may clash with the version in the lock file.
module PatchPilotProbe
  FOLDER = ENV['PATCHPILOT_PROBES']
  STARTED_AT = (Time.now.to_f * 1000).to_i
  MAX_TEXT_LENGTH = 16_000
  FOREIGN = %r{/gems/|/lib/ruby/|\A<internal:|\A/usr/|\A#{Regexp.escape(__FILE__)}}
  TEST_FILE = %r{(\A|/)(test_(?!helper)[^/]*|[^/]*_(test|spec)(\.rb)?)\z}

  class << self
    # Says that the tests run in this process, so that a runner that one of them starts is its own business.
    def claim(runner)
      return false unless ENV.delete('PATCHPILOT_PROBES')

      @report = File.open("#{FOLDER}/reports/#{runner}.#{STARTED_AT}.#{Process.pid}.jsonl", 'a')
      @report.sync = true
      @chosen = File.read("#{FOLDER}/only").split("\n") if File.exist?("#{FOLDER}/only")
      write(type: 'run')
      true
    end

    def chosen?(file)
      @chosen.nil? || @chosen.include?(file)
    end

    def write(record)
      @report.write("#{json(record)}\n")
    end

    def write_end(place, status, errors = [])
      text = errors.first(10).map { |error| describe(error) }.join("\n\n")[0, MAX_TEXT_LENGTH]
      write(place.merge(type: 'end', status: status, message: text, mistakeIn: errors.map { |e| mistake_in(e) }.first))
    end

    def fail_file(file, error)
      write_end({ file: file, titles: [] }, 'failed', [error])
    end

    private

    def describe(error)
      frames = (error.backtrace || []).grep_v(FOREIGN).first(20)
      ["#{error.class}: #{error.message}".dup.force_encoding('UTF-8').scrub, *frames].join("\n  ")
    end

    # An unknown constant or method is how a test asks for a new one.
    def mistake_in(error)
      text = error.message.b
      place = text if error.is_a?(SyntaxError)
      place = (error.backtrace || []).grep_v(FOREIGN).first if text.include?('undefined local variable')
      file = place && place[/\A(.+?):\d+/, 1]
      file && File.expand_path(file.dup.force_encoding('UTF-8'))
    end

    def json(value)
      case value
      when nil then 'null'
      when Hash then "{#{value.map { |key, item| "#{json(key)}:#{json(item)}" }.join(',')}}"
      when Array then "[#{value.map { |item| json(item) }.join(',')}]"
      else %("#{value.to_s.dup.force_encoding('UTF-8').scrub.gsub(/["\\\x00-\x1f]/) { |c| format('\u%04x', c.ord) }}")
      end
    end
  end

  # Set while the suite's own RSpec runs. RSpec's tests of itself, and of its extensions, make other instances.
  Suite = Struct.new(:configuration, :loading, :last_file, :places)
  SUITE = Suite.new(nil, nil, nil, {}.compare_by_identity)

  module RSpecRunner
    def run(*)
      SUITE.configuration = configuration if PatchPilotProbe.claim('rspec')
      configuration.singleton_class.prepend(RSpecConfiguration) if SUITE.configuration.equal?(configuration)
      super
    end
  end

  module RSpecConfiguration
    def fail_fast; end

    def files_to_run
      super.select { |file| PatchPilotProbe.chosen?(File.expand_path(file)) }
    end

    # By itself, RSpec runs nothing once a file has failed to load.
    def load_spec_files
      super
      RSpec.world.wants_to_quit = false
      RSpec.world.rspec_is_quitting = false if RSpec.world.respond_to?(:rspec_is_quitting=)
    end

    private

    def load(file, *)
      SUITE.loading = file
      PatchPilotProbe.write(type: 'begin', file: file, titles: [])
      super
      PatchPilotProbe.write(type: 'loaded', file: file, titles: [])
      SUITE.loading = nil
    end
  end

  module RSpecReporter
    def example_started(example)
      if patchpilot_suite?
        place = SUITE.places[example] = patchpilot_place(example)
        SUITE.loading = nil
        SUITE.last_file = place[:file]
        PatchPilotProbe.write(place.merge(type: 'begin'))
      end
      super
    end

    { passed: 'passed', failed: 'failed', pending: 'skipped' }.each do |event, status|
      define_method("example_#{event}") do |example|
        place = SUITE.places.delete(example)
        error = example.execution_result.exception
        errors = error.respond_to?(:all_exceptions) ? error.all_exceptions : [error].compact
        PatchPilotProbe.write_end(place, status, errors) if place
        super(example)
      end
    end

    # A file that does not load, a hook after a group, or a helper or hook without which no file can run.
    def notify_non_example_exception(error, description)
      if patchpilot_suite?
        culprit = description.include?('while loading') ? SUITE.loading : SUITE.last_file
        files = culprit ? [culprit] : SUITE.configuration.files_to_run
        files.each { |file| PatchPilotProbe.fail_file(File.expand_path(file), error) }
      end
      super
    end

    private

    def patchpilot_suite?
      SUITE.configuration && SUITE.configuration.equal?(@configuration)
    end

    # What RSpec calls an example with no description depends on how far it got, so its line of code names it.
    def patchpilot_place(example)
      data = example.metadata
      title = data[:description].to_s
      title = (File.readlines(data[:absolute_file_path])[data[:line_number] - 1].strip rescue '') if title.empty?
      titles = [*example.example_group.parent_groups.reverse.map(&:description), title]
      { file: File.expand_path(data[:rerun_file_path] || data[:file_path]), position: data[:scoped_id].to_s,
        titles: titles.map { |text| text.to_s.scrub.gsub(/:0x\h{8,}/, '') } }
    end
  end

  LOAD_ERRORS = {}

  module MinitestPlugins
    # Last, because some plugins replace every reporter that they find.
    def init_plugins(options)
      return super unless PatchPilotProbe.claim('minitest')

      options[:fail_fast] = false
      result = super
      LOAD_ERRORS.each { |file, error| PatchPilotProbe.fail_file(file, error) }
      Minitest::Runnable.runnables.each { |suite| suite.singleton_class.prepend(MinitestChoice) }
      reporter << Class.new(Minitest::AbstractReporter) { include MinitestReporter }.new
      result
    end
  end

  module MinitestSuites
    def inherited(suite)
      frame = caller_locations.find { |location| (location.absolute_path || '/usr/') !~ FOREIGN && location.label !~ /inherited/ }
      suite.instance_variable_set(:@patchpilot_file, frame && frame.absolute_path)
      super
    end
  end

  module MinitestChoice
    def runnable_methods
      super.select { |name| PatchPilotProbe.chosen?(patchpilot_file_of(name)) }
    end

    # A class may be reopened in several files, and a method that it inherits counts as its own file's.
    def patchpilot_file_of(name)
      test = instance_method(name) if method_defined?(name)
      own = test && test.owner == self && (test.source_location || []).first
      File.expand_path(own && own !~ FOREIGN ? own : @patchpilot_file || $PROGRAM_NAME)
    end
  end

  module MinitestReporter
    def initialize
      super
      @places = {}
    end

    def prerecord(suite, name)
      # Under Rails' parallel tests, this is a stand-in that has only the name.
      suite = Minitest::Runnable.runnables.find { |some| some.name == suite.name } unless suite.is_a?(Class)
      place = place_of(suite, name)
      (@places[[suite.name.to_s, name]] ||= []) << place
      PatchPilotProbe.write(place.merge(type: 'begin'))
    end

    def record(result)
      name = result.class_name.to_s
      place = (@places[[name, result.name]] || []).shift
      place ||= place_of(Minitest::Runnable.runnables.find { |suite| suite.name == name }, result.name)
      errors = result.failures.map { |failure| failure.respond_to?(:error) ? failure.error : failure }
      PatchPilotProbe.write_end(place, result.skipped? ? 'skipped' : result.passed? ? 'passed' : 'failed', errors)
    end

    private

    # A spec's number changes when another is written above it.
    def place_of(suite, name)
      { file: suite.patchpilot_file_of(name), position: name, titles: [suite.name.to_s, name.sub(/\Atest_\d{4}_/, '')] }
    end
  end

  # Rake's test tasks require one file after another, and by themselves stop at the first that fails.
  module TestLoader
    private

    def require(path)
      return super unless path.to_s =~ TEST_FILE && File.file?(path) && caller_locations(1, 1).first.path == $PROGRAM_NAME

      begin
        super
      rescue StandardError, ScriptError => error
        warn "#{path}: #{error.class}: #{error.message}"
        LOAD_ERRORS[File.expand_path(path)] = error
      end
    end
  end

  # With no `Minitest.run` to report them: minitest does not start after an error, or was never loaded.
  def self.report_load_errors(error)
    is_test = $PROGRAM_NAME =~ TEST_FILE && error && !error.is_a?(SystemExit)
    LOAD_ERRORS[File.expand_path($PROGRAM_NAME)] = error if is_test
    return if LOAD_ERRORS.empty?

    is_minitest = defined?(Minitest) || LOAD_ERRORS.keys.any? { |file| File.binread(file) =~ /minitest/i }
    LOAD_ERRORS.each { |file, cause| fail_file(file, cause) } if is_minitest && claim('minitest')
    exit 1 unless is_test
  end

  def self.attach(owner)
    case NAME_OF.bind(owner).call
    when 'RSpec::Core::Runner' then owner.prepend(RSpecRunner)
    when 'RSpec::Core::Reporter' then owner.prepend(RSpecReporter)
    when 'Minitest' then owner.singleton_class.prepend(MinitestPlugins)
    when 'Minitest::Runnable' then owner.singleton_class.prepend(MinitestSuites)
    end
  end

  NAME_OF = Module.instance_method(:name)
  if FOLDER
    TracePoint.new(:class) { |point| attach(point.self) }.enable
    TOPLEVEL_BINDING.receiver.extend(TestLoader) if $PROGRAM_NAME =~ /\A-e\z|rake_test_loader/
    at_exit { report_load_errors($!) }
  end
end
