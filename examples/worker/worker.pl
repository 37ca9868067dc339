# A worker for another language: a line of JSON in, a line of JSON out. See docs/workers.md.
use strict;
use warnings;
use JSON::PP;

my %functions = (cube => sub { $_[0] ** 3 });
my %loaded;
$| = 1;
while (my $line = <STDIN>) {
    my $request = decode_json($line);
    my $reply = {};
    if ($request->{op} eq 'load') {
        $loaded{ $request->{id} } = $functions{ $request->{symbol} } or $reply = { error => "no function $request->{symbol}" };
    } else {
        $reply = { results => [ map { $loaded{ $request->{id} }->(@$_) } @{ $request->{rows} } ] };
    }
    print encode_json($reply), "\n";
}
