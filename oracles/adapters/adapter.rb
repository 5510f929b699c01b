# frozen_string_literal: true

# Makes oracles of Ruby's JSON and of Oj. The arguments name the library and the way to decode.

# What the containers below have seen built.
module Built
  class << self
    attr_accessor :values

    # A container has counted itself.
    def add(value)
      self.values += 1 unless value.is_a?(CountingContainer)
    end
  end
end

# Stands for JSON.parse's arrays and hashes, so neither an error nor a repeated name hides a value.
class CountingContainer
  def initialize
    Built.values += 1
  end

  def <<(item)
    Built.add(item)
  end

  def []=(_name, value)
    Built.add(value)
  end
end

# Sees the events of Oj.sc_parse.
class OjEvents
  def hash_start = CountingContainer.new
  def array_start = CountingContainer.new
  def hash_set(_hash, _name, value) = Built.add(value)
  def array_append(_array, item) = Built.add(item)
  def add_value(value) = Built.add(value)
end

def count_tree(tree)
  pending = [tree]
  until pending.empty?
    value = pending.pop
    Built.values += 1
    pending.concat(value) if value.is_a?(Array)
    pending.concat(value.values) if value.is_a?(Hash)
  end
end

ESCAPED = /["\\\x00-\x1f]/n
ESCAPES = (0..31).to_h { [_1.chr, format('\u%04x', _1)] }.merge('"' => '\"', '\\' => '\\\\').freeze

def quoted(string)
  bytes = string.b
  "\"#{bytes.match?(ESCAPED) ? bytes.gsub(ESCAPED, ESCAPES) : bytes}\""
end

# Punctuation waits on the stack as a symbol, which no tree holds.
def push_contents(pending, container)
  is_array = container.is_a?(Array)
  pending << (is_array ? :']' : :'}')
  items = container.to_a
  items.reverse_each { |item| is_array ? pending.push(item, :',') : pending.push(item[1], :':', item[0], :',') }
  pending.pop unless container.empty?
  pending << (is_array ? :'[' : :'{')
end

# Walks without recursion, since Oj reads any depth. Every kind of number spells itself as wanted.
def text_of(tree)
  text = String.new
  pending = [tree]
  until pending.empty?
    case (value = pending.pop)
    when Symbol then text << value.name
    when Array, Hash then push_contents(pending, value)
    when String then text << quoted(value)
    else text << (value.nil? ? 'null' : value.to_s)
    end
  end
  text
end

# Each way counts an input and raises if it is rejected. One that has a tree can also decode.
case ARGV[0]
when 'json'
  require 'json'
  version = JSON::VERSION
  rejections = [JSON::ParserError, EncodingError]
  decode = ->(body) { JSON.parse(body) }
  if JSON.parse('0', on_load: ->(_) { true }) == true
    # A parser with this hook fills a container only at its end. Only names come to it frozen.
    on_load = ->(item) { item.tap { Built.add(item) unless item.is_a?(String) && item.frozen? } }
    count = ->(body) { JSON.parse(body, on_load: on_load) }
  else
    counting = { array_class: CountingContainer, object_class: CountingContainer }
    count = ->(body) { Built.add(JSON.parse(body, counting)) }
  end
else
  require 'oj'
  version = Oj::VERSION
  # Oj lets the errors of Integer, Float and BigDecimal through.
  rejections = [Oj::ParseError, EncodingError, ArgumentError, FloatDomainError]
  if ARGV[1] == 'load'
    # The default mode makes objects of any class that the input names.
    decode = ->(body) { Oj.load(body, mode: :strict) }
    # Oj answers nil for an input with no document, which is not a value that it built.
    count = ->(body) { decode.call(body).then { count_tree(_1) unless body.b.strip.empty? } }
  else
    events = OjEvents.new
    count = ->(body) { Oj.sc_parse(events, body) }
  end
end
gives_values = decode && ENV['JSONTALLY_VALUES'] == '1'

answer = lambda do |line|
  body = [line].pack('H*').force_encoding(Encoding::UTF_8)
  Built.values = 0
  count.call(body)
  "ok #{Built.values}#{" #{text_of(decode.call(body)).unpack1('H*')}" if gives_values}\n"
rescue *rejections
  "rejected #{Built.values}\n"
end

$stdout.sync = true
puts version
unfinished = String.new
begin
  loop do
    unfinished << (block = $stdin.readpartial(1 << 16))
    next unless block.include?("\n")

    *lines, unfinished = unfinished.split("\n", -1)
    print lines.map(&answer).join
  end
rescue EOFError
  exit
end
