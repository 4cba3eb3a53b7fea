# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_vis_global_optspecs
    string join \n C= json jq= h/help V/version
end

function __fish_vis_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_vis_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_vis_using_subcommand
    set -l cmd (__fish_vis_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c vis -n "__fish_vis_needs_command" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_needs_command" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_needs_command" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_needs_command" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_needs_command" -s V -l version -d 'Print version'
complete -c vis -n "__fish_vis_needs_command" -f -a "turn" -d 'Run one turn: a model with tools, on this workspace'
complete -c vis -n "__fish_vis_needs_command" -f -a "attach" -d 'Follow a turn that another process runs, and exit as it does'
complete -c vis -n "__fish_vis_needs_command" -f -a "cancel" -d 'Stop a session\'s running turn, and print its record once it has ended'
complete -c vis -n "__fish_vis_needs_command" -f -a "queue" -d 'List, edit or remove the turns that wait for a busy session'
complete -c vis -n "__fish_vis_needs_command" -f -a "sessions" -d 'List, read and manage stored sessions'
complete -c vis -n "__fish_vis_needs_command" -f -a "models" -d 'List the known models, with their limits and prices'
complete -c vis -n "__fish_vis_needs_command" -f -a "schema" -d 'Print the JSON Schema of a record, or list the records'
complete -c vis -n "__fish_vis_needs_command" -f -a "completions" -d 'Print a script that completes vis\'s commands in your shell'
complete -c vis -n "__fish_vis_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand turn" -s f -l file -d 'Send a text file, image or PDF with the prompt; `-` waits for stdin. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -l output -d 'What to print [default: text]' -r -f -a "text\t'The answer'
json\t'The turn\'s record, once it has ended'
jsonl\t'Each event as it happens, one to a line'"
complete -c vis -n "__fish_vis_using_subcommand turn" -s s -l session -d 'Continue this session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l name -d 'Continue the session of this name in this workspace, or start it' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l title -d 'The session\'s title [default: from its first request]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l goal -d 'What the session is for, kept with it' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l group -d 'Put the session in a group' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l display-text -d 'What transcripts show in place of the prompt' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l idempotency-key -d 'Run this request at most once to completion, however often it is sent with KEY' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l client-id -d 'Your own label for the turn, kept in its record' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -s m -l model -d 'The model; `vis models` lists the known ones, and `local` needs no key' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l fallback-model -d 'The model that takes over when the first one\'s retries are spent' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l reasoning -d 'How hard the model thinks' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''"
complete -c vis -n "__fish_vis_using_subcommand turn" -l extra-body -d 'Fields to merge into each request to the provider' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l system -d 'Replace vis\'s own system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l append-system -d 'Add to the end of the system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l allow -d 'How much the tools may do' -r -f -a "all\t''"
complete -c vis -n "__fish_vis_using_subcommand turn" -l tools -d 'The tools to offer, of read, bash, edit, write, grep, find and ls; "" for none [default: the first four]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l deny-tools -d 'Tools to withhold from this turn' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l max-steps -d 'Stop after this many model replies [default: 1000]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l timeout -d 'Stop after this long, such as 90s or 5m' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l max-cost -d 'Stop once the turn has cost this many US dollars' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l no-stdin -d 'Never read stdin'
complete -c vis -n "__fish_vis_using_subcommand turn" -s c -l continue -d 'Continue the session that last ran in this workspace'
complete -c vis -n "__fish_vis_using_subcommand turn" -l ephemeral -d 'Store nothing'
complete -c vis -n "__fish_vis_using_subcommand turn" -l detach -d 'Print the record at once, and go on in the background'
complete -c vis -n "__fish_vis_using_subcommand turn" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand turn" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand attach" -l turn -d 'Follow this turn, by its id or a prefix of that' -r
complete -c vis -n "__fish_vis_using_subcommand attach" -l from -d 'Begin with the event of this number' -r
complete -c vis -n "__fish_vis_using_subcommand attach" -l output -d 'What to print [default: text]' -r -f -a "text\t'The answer'
json\t'The turn\'s record, once it has ended'
jsonl\t'Each event as it happens, one to a line'"
complete -c vis -n "__fish_vis_using_subcommand attach" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attach" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attach" -l follow -d 'Stay on the session, and report what is queued, edited, removed and run'
complete -c vis -n "__fish_vis_using_subcommand attach" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attach" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand cancel" -l turn -d 'Stop this turn, running or queued, by its id or a prefix of that' -r
complete -c vis -n "__fish_vis_using_subcommand cancel" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand cancel" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand cancel" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand cancel" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "list" -d 'List the waiting turns, the next to run first'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "edit" -d 'Replace the prompt of a waiting turn'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "remove" -d 'Take a turn out of the queue; the process that sent it exits with 130'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the waiting turns, the next to run first'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "edit" -d 'Replace the prompt of a waiting turn'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Take a turn out of the queue; the process that sent it exits with 130'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list read help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list read help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list read help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list read help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list read help" -f -a "list" -d 'List sessions, the most recently active first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list read help" -f -a "read" -d 'Print a session: its newest turns, or a window of them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list read help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l since -d 'Only those active since T: an age such as 7d, an ISO date, or epoch milliseconds' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l channel -d 'Only sessions that began on this channel, such as cli or codex' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l group -d 'Only sessions of this group' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -s n -l limit -d 'At most this many rows [default: 20]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l after -d 'Go on after the row with this id' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l here -d 'Only sessions of this workspace'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l all -d 'Every row'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -s n -l limit -d 'At most this many turns [default: 20]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l offset -d 'Begin at this turn, counting the oldest as 0' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l all -d 'Every turn'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "list" -d 'List sessions, the most recently active first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "read" -d 'Print a session: its newest turns, or a window of them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand models" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand schema" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand schema" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand schema" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand schema" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand completions" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand completions" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand completions" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand completions" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "turn" -d 'Run one turn: a model with tools, on this workspace'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "attach" -d 'Follow a turn that another process runs, and exit as it does'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "cancel" -d 'Stop a session\'s running turn, and print its record once it has ended'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "queue" -d 'List, edit or remove the turns that wait for a busy session'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "sessions" -d 'List, read and manage stored sessions'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "models" -d 'List the known models, with their limits and prices'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "schema" -d 'Print the JSON Schema of a record, or list the records'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "completions" -d 'Print a script that completes vis\'s commands in your shell'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn attach cancel queue sessions models schema completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from queue" -f -a "list" -d 'List the waiting turns, the next to run first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from queue" -f -a "edit" -d 'Replace the prompt of a waiting turn'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from queue" -f -a "remove" -d 'Take a turn out of the queue; the process that sent it exits with 130'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "list" -d 'List sessions, the most recently active first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "read" -d 'Print a session: its newest turns, or a window of them'
