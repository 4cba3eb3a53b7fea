# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_vis_global_optspecs
    string join \n C= trust json jq= h/help V/version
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
complete -c vis -n "__fish_vis_needs_command" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_needs_command" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_needs_command" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_needs_command" -s V -l version -d 'Print version'
complete -c vis -n "__fish_vis_needs_command" -f -a "turn" -d 'Run one turn: a model with tools, on this workspace'
complete -c vis -n "__fish_vis_needs_command" -f -a "batch" -d 'Run a turn for each line of a file, and print each record as its turn ends'
complete -c vis -n "__fish_vis_needs_command" -f -a "attach" -d 'Follow a turn that another process runs, and exit as it does'
complete -c vis -n "__fish_vis_needs_command" -f -a "attachments" -d 'Add, list and read the files kept with a session'
complete -c vis -n "__fish_vis_needs_command" -f -a "cancel" -d 'Stop a session\'s running turn, and print its record once it has ended'
complete -c vis -n "__fish_vis_needs_command" -f -a "queue" -d 'List, edit or remove the turns that wait for a busy session'
complete -c vis -n "__fish_vis_needs_command" -f -a "sessions" -d 'List, read and manage stored sessions'
complete -c vis -n "__fish_vis_needs_command" -f -a "workspace" -d 'Print the workspace\'s root or its files'
complete -c vis -n "__fish_vis_needs_command" -f -a "settings" -d 'Show and change settings'
complete -c vis -n "__fish_vis_needs_command" -f -a "trust" -d 'Trust this project\'s settings, extensions and MCP servers, as they are now'
complete -c vis -n "__fish_vis_needs_command" -f -a "ext" -d 'Describe, call, check and install extensions'
complete -c vis -n "__fish_vis_needs_command" -f -a "doctor" -d 'Check the store, settings, keys and sandbox, and say how to mend each fault'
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
complete -c vis -n "__fish_vis_using_subcommand turn" -l allow -d 'What the tools may do: read, also write in the workspace, also use the network, or all [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand turn" -l tools -d 'The tools to offer: read, bash, edit, write, grep, find, ls, an extension or its tools; "" for none [default: the first four, and the extensions\']' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l deny-tools -d 'Tools to withhold from this turn' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -l max-steps -d 'Stop after this many model replies [default: 1000]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l timeout -d 'Stop after this long, such as 90s or 5m' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l max-cost -d 'Stop once the turn has cost this many US dollars' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l schema -d 'Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify -d 'Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. Repeats' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify-rounds -d 'How often a failure of --verify goes back to the model' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify-allow -d 'Let the commands of --verify do more than the model\'s tools' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand turn" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l no-stdin -d 'Never read stdin'
complete -c vis -n "__fish_vis_using_subcommand turn" -s c -l continue -d 'Continue the session that last ran in this workspace'
complete -c vis -n "__fish_vis_using_subcommand turn" -l ephemeral -d 'Store nothing'
complete -c vis -n "__fish_vis_using_subcommand turn" -l detach -d 'Print the record at once, and go on in the background'
complete -c vis -n "__fish_vis_using_subcommand turn" -l literal -d 'Take the prompt as plain text, even if it looks like a /command'
complete -c vis -n "__fish_vis_using_subcommand turn" -l hermetic -d 'Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills'
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify-first -d 'Verify before the turn too, and ask no model if that passes'
complete -c vis -n "__fish_vis_using_subcommand turn" -l fail-on-check -d 'Exit 6 if any row of `checks` has failed, an extension\'s too'
complete -c vis -n "__fish_vis_using_subcommand turn" -l draft -d 'Work in the session\'s own copy of the checkout; `vis sessions diff` and `apply` bring the changes out'
complete -c vis -n "__fish_vis_using_subcommand turn" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand turn" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand turn" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand batch" -s j -l jobs -d 'How many run at once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l shard -d 'Run only part I of N, counting from 1. A job\'s id decides its part' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l run-id -d 'Do only what earlier runs with this id have left, and print their records again [default: a new one]' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l max-cost -d 'Stop once all the jobs together have cost this many US dollars' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -s f -l file -d 'Send a text file, image or PDF with the prompt; `-` waits for stdin. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand batch" -l title -d 'The session\'s title [default: from its first request]' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l goal -d 'What the session is for, kept with it' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l group -d 'Put the session in a group' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l display-text -d 'What transcripts show in place of the prompt' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -s m -l model -d 'The model; `vis models` lists the known ones, and `local` needs no key' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l fallback-model -d 'The model that takes over when the first one\'s retries are spent' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l reasoning -d 'How hard the model thinks' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''"
complete -c vis -n "__fish_vis_using_subcommand batch" -l extra-body -d 'Fields to merge into each request to the provider' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l system -d 'Replace vis\'s own system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l append-system -d 'Add to the end of the system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l allow -d 'What the tools may do: read, also write in the workspace, also use the network, or all [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand batch" -l tools -d 'The tools to offer: read, bash, edit, write, grep, find, ls, an extension or its tools; "" for none [default: the first four, and the extensions\']' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l deny-tools -d 'Tools to withhold from this turn' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand batch" -l max-steps -d 'Stop after this many model replies [default: 1000]' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l timeout -d 'Stop after this long, such as 90s or 5m' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l schema -d 'Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify -d 'Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. Repeats' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify-rounds -d 'How often a failure of --verify goes back to the model' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify-allow -d 'Let the commands of --verify do more than the model\'s tools' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand batch" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand batch" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l ephemeral -d 'Store nothing'
complete -c vis -n "__fish_vis_using_subcommand batch" -l literal -d 'Take the prompt as plain text, even if it looks like a /command'
complete -c vis -n "__fish_vis_using_subcommand batch" -l hermetic -d 'Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills'
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify-first -d 'Verify before the turn too, and ask no model if that passes'
complete -c vis -n "__fish_vis_using_subcommand batch" -l fail-on-check -d 'Exit 6 if any row of `checks` has failed, an extension\'s too'
complete -c vis -n "__fish_vis_using_subcommand batch" -l draft -d 'Work in the session\'s own copy of the checkout; `vis sessions diff` and `apply` bring the changes out'
complete -c vis -n "__fish_vis_using_subcommand batch" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand batch" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand batch" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand attach" -l audience -d 'Who the files are for; the model never gets one for `user` [default: both]' -r -f -a "both\t''
user\t''
model\t''"
complete -c vis -n "__fish_vis_using_subcommand attach" -l filename -d 'Keep the one file under this filename' -r
complete -c vis -n "__fish_vis_using_subcommand attach" -l turn -d 'Follow this turn, by its id or a prefix of that' -r
complete -c vis -n "__fish_vis_using_subcommand attach" -l from -d 'Begin with the event of this number' -r
complete -c vis -n "__fish_vis_using_subcommand attach" -l output -d 'What to print [default: text]' -r -f -a "text\t'The answer'
json\t'The turn\'s record, once it has ended'
jsonl\t'Each event as it happens, one to a line'"
complete -c vis -n "__fish_vis_using_subcommand attach" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attach" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attach" -l follow -d 'Stay on the session, and report what is queued, edited, removed and run'
complete -c vis -n "__fish_vis_using_subcommand attach" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand attach" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attach" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -f -a "add" -d 'Keep files with a session; the model gets them with the next turn'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -f -a "list" -d 'List every version of a session\'s files, oldest first'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -f -a "get" -d 'Print an attachment\'s record'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -f -a "read" -d 'Write an attachment\'s exact bytes to stdout'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -f -a "show" -d 'Put an image before the model for the next request only'
complete -c vis -n "__fish_vis_using_subcommand attachments; and not __fish_seen_subcommand_from add list get read show help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from add" -l audience -d 'Who the files are for; the model never gets one for `user` [default: both]' -r -f -a "both\t''
user\t''
model\t''"
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from add" -l filename -d 'Keep the one file under this filename' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from add" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from add" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from add" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from add" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from list" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from get" -l version -d 'Counts from 1, or back from -1, which is the latest' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from get" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from get" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from get" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from get" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from read" -l version -d 'Counts from 1, or back from -1, which is the latest' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from read" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from read" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from read" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from read" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from read" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from show" -l version -d 'Counts from 1, or back from -1, which is the latest' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from show" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from show" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from show" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from show" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from help" -f -a "add" -d 'Keep files with a session; the model gets them with the next turn'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from help" -f -a "list" -d 'List every version of a session\'s files, oldest first'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print an attachment\'s record'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from help" -f -a "read" -d 'Write an attachment\'s exact bytes to stdout'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from help" -f -a "show" -d 'Put an image before the model for the next request only'
complete -c vis -n "__fish_vis_using_subcommand attachments; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand cancel" -l turn -d 'Stop this turn, running or queued, by its id or a prefix of that' -r
complete -c vis -n "__fish_vis_using_subcommand cancel" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand cancel" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand cancel" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand cancel" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand cancel" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "list" -d 'List the waiting turns, the next to run first'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "edit" -d 'Replace the prompt of a waiting turn'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "remove" -d 'Take a turn out of the queue; the process that sent it exits with 130'
complete -c vis -n "__fish_vis_using_subcommand queue; and not __fish_seen_subcommand_from list edit remove help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the waiting turns, the next to run first'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "edit" -d 'Replace the prompt of a waiting turn'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Take a turn out of the queue; the process that sent it exits with 130'
complete -c vis -n "__fish_vis_using_subcommand queue; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "list" -d 'List sessions, the most recently active first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "search" -d 'Find sessions by the words in their titles, requests, replies, thinking and tool calls'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "read" -d 'Print a session: a window on its turns, what failed in it, and what it used'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "export" -d 'Write sessions to stdout, whole and with their files'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "import" -d 'Add sessions from an export of vis, or from the transcripts of Claude Code, Codex and pi'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "turns" -d 'List turns across sessions, newest first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "usage" -d 'Sum up tokens and cost by day, model or workspace'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "diff" -d 'Print what a session changed, as a patch that `git apply` takes'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "apply" -d 'Bring a session\'s changes into your files, all or none, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "undo" -d 'Put back the files that a session\'s latest turn or `apply` changed, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "fork" -d 'Copy a session, up to any turn, into a new one; prints the new id'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "rename" -d 'Change a session\'s title, its name, or both'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "delete" -d 'Delete sessions for good, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "prune" -d 'Delete the sessions that have been idle since a time, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo fork rename delete prune help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l since -d 'Only those active since T: an age such as 7d, an ISO date, or epoch milliseconds' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l channel -d 'Only sessions that began on this channel, such as cli or codex' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l group -d 'Only sessions of this group' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -s n -l limit -d 'At most this many rows [default: 20]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l after -d 'Go on after the row with this id' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l here -d 'Only sessions of this workspace'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l all -d 'Every row'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l since -d 'Only those active since T: an age such as 7d, an ISO date, or epoch milliseconds' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l channel -d 'Only sessions that began on this channel, such as cli or codex' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l group -d 'Only sessions of this group' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -s n -l limit -d 'At most this many rows [default: 20]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l after -d 'Go on after the row with this id' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l here -d 'Only sessions of this workspace'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l all -d 'Every row'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -s n -l limit -d 'At most this many turns [default: 20]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l offset -d 'Begin at this turn, counting the oldest as 0 [default: the newest turns]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l max-bytes -d 'At most this many bytes of turns as JSON, but always one turn [default: 1048576]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l all -d 'Every turn and every failure'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from read" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from export" -l format -d 'How to write them' -r -f -a "jsonl\t'JSON lines that `sessions import` reads back without loss'
md\t'Markdown, to read or to post'
html\t'One page that holds its images, runs no script and loads nothing'"
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from export" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from export" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from export" -l all -d 'Every session, oldest first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from export" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from export" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from import" -l from -d 'Read from where this program keeps its sessions (repeats)' -r -f -a "claude\t''
codex\t''
pi\t''"
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from import" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from import" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from import" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from import" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -l since -d 'Only those submitted since T: an age such as 7d, an ISO date, or epoch milliseconds' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -l status -d 'Only those with this status' -r -f -a "queued\t''
running\t''
completed\t''
failed\t''
cancelled\t''
interrupted\t''"
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -s n -l limit -d 'At most this many rows [default: 20]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -l after -d 'Go on after the row with this id' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -l all -d 'Every row'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from turns" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from usage" -l by -d 'What each row stands for' -r -f -a "day\t''
model\t''
workspace\t''"
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from usage" -l since -d 'Only turns submitted since T: an age such as 7d, an ISO date, or epoch milliseconds' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from usage" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from usage" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from usage" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from usage" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from usage" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from diff" -l turn -d 'Only this turn: its number from 1, or its id' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from diff" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from diff" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from diff" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from diff" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from diff" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from apply" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from apply" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from apply" -l here -d 'Into this workspace, not the one that the session began in'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from apply" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from apply" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from apply" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l turn -d 'Undo this turn: its number from 1, or its id' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l all -d 'Undo the whole session'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l skip-conflicts -d 'Leave the files that have changed since, and undo the rest'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l turn -d 'The last turn to keep: its number from 1, or its id [default: the latest that has ended]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l name -d 'A name for the fork in this workspace' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l title -d 'A title for the fork [default: the parent\'s]' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from fork" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from rename" -l name -d 'The new name, which holds in the session\'s workspace' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from rename" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from rename" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from rename" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from rename" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from rename" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from delete" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from delete" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from delete" -s y -l yes -d 'Do not ask; needed where there is no terminal'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from delete" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from delete" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from delete" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l older-than -d 'An age such as 90d, an ISO date, or epoch milliseconds' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l dry-run -d 'Only list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s y -l yes -d 'Do not ask; needed where there is no terminal'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "list" -d 'List sessions, the most recently active first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "search" -d 'Find sessions by the words in their titles, requests, replies, thinking and tool calls'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "read" -d 'Print a session: a window on its turns, what failed in it, and what it used'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "export" -d 'Write sessions to stdout, whole and with their files'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "import" -d 'Add sessions from an export of vis, or from the transcripts of Claude Code, Codex and pi'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "turns" -d 'List turns across sessions, newest first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "usage" -d 'Sum up tokens and cost by day, model or workspace'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "diff" -d 'Print what a session changed, as a patch that `git apply` takes'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "apply" -d 'Bring a session\'s changes into your files, all or none, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "undo" -d 'Put back the files that a session\'s latest turn or `apply` changed, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "fork" -d 'Copy a session, up to any turn, into a new one; prints the new id'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "rename" -d 'Change a session\'s title, its name, or both'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "delete" -d 'Delete sessions for good, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "prune" -d 'Delete the sessions that have been idle since a time, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -f -a "root" -d 'Print the top of the git checkout, or the working folder outside one'
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -f -a "files" -d 'List the untracked files that git does not ignore, then the tracked ones, relative to the root'
complete -c vis -n "__fish_vis_using_subcommand workspace; and not __fish_seen_subcommand_from root files help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from root" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from root" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from root" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from root" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from root" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from files" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from files" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from files" -l all -d 'Walk the folder and ignore nothing; this needs no repository'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from files" -s z -l null -d 'End each path with NUL, and escape nothing'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from files" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from files" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from files" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from help" -f -a "root" -d 'Print the top of the git checkout, or the working folder outside one'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from help" -f -a "files" -d 'List the untracked files that git does not ignore, then the tracked ones, relative to the root'
complete -c vis -n "__fish_vis_using_subcommand workspace; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -f -a "list" -d 'List the settings, with each value and where it comes from'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -f -a "get" -d 'Print a setting\'s value; of a secret, only whether it is set'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -f -a "set" -d 'Store a value'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -f -a "unset" -d 'Remove a value, so that the scope inherits one again'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -f -a "edit" -d 'Change settings in a menu'
complete -c vis -n "__fish_vis_using_subcommand settings; and not __fish_seen_subcommand_from list get set unset edit help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -l scope -d 'The scope to change [default: that of -s or --group, else global], or to read from, without those above it' -r -f -a "global\t''
project\t''
group\t''
session\t''"
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -s s -l session -d 'The session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -l group -d 'The group [default: the session\'s]' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -l scope -d 'The scope to change [default: that of -s or --group, else global], or to read from, without those above it' -r -f -a "global\t''
project\t''
group\t''
session\t''"
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -s s -l session -d 'The session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -l group -d 'The group [default: the session\'s]' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -l scope -d 'The scope to change [default: that of -s or --group, else global], or to read from, without those above it' -r -f -a "global\t''
project\t''
group\t''
session\t''"
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -s s -l session -d 'The session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -l group -d 'The group [default: the session\'s]' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -l scope -d 'The scope to change [default: that of -s or --group, else global], or to read from, without those above it' -r -f -a "global\t''
project\t''
group\t''
session\t''"
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -s s -l session -d 'The session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -l group -d 'The group [default: the session\'s]' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -l scope -d 'The scope to change [default: that of -s or --group, else global], or to read from, without those above it' -r -f -a "global\t''
project\t''
group\t''
session\t''"
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -s s -l session -d 'The session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -l group -d 'The group [default: the session\'s]' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the settings, with each value and where it comes from'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print a setting\'s value; of a secret, only whether it is set'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from help" -f -a "set" -d 'Store a value'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from help" -f -a "unset" -d 'Remove a value, so that the scope inherits one again'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from help" -f -a "edit" -d 'Change settings in a menu'
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand trust" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand trust" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand trust" -l revoke -d 'Take the trust back'
complete -c vis -n "__fish_vis_using_subcommand trust" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand trust" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand trust" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "catalog" -d 'Print the reference of every tool, command, setting and hook'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "list" -d 'List the extensions, in the order in which they win a clash'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "call" -d 'Run one tool, with no model'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "check" -d 'Start every extension, and fail if one does not load'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "new" -d 'Write a working Python extension to start from, and print its path'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "install" -d 'Install an extension from a file, a folder or a git URL'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "remove" -d 'Remove an extension that `vis ext install` installed'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check new install remove help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -l format -d 'What to print [default: text, and md with --check]' -r -f -a "text\t''
md\t'A page to commit: in a stable order, and with no path of this machine'"
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -l scope -d 'Which extensions to cover' -r -f -a "all\t''
project\t'Leave out your own'"
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -l check -d 'Fail unless FILE is what would be printed. Every host is asked anew' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -l refresh -d 'Ask every host anew'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l refresh -d 'Ask every host anew'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l allow -d 'How much the tool may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from new" -l scope -d 'Whose extension it is' -r -f -a "global\t'Yours, in vis\'s home'
project\t'The project\'s, in .vis/extensions'"
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from new" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from new" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from new" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from new" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from new" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from install" -l scope -d 'Whose extension it is' -r -f -a "global\t'Yours, in vis\'s home'
project\t'The project\'s, in .vis/extensions'"
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from install" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from install" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from install" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from install" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from install" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from remove" -l scope -d 'Whose extension it is' -r -f -a "global\t'Yours, in vis\'s home'
project\t'The project\'s, in .vis/extensions'"
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from remove" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from remove" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from remove" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from remove" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "catalog" -d 'Print the reference of every tool, command, setting and hook'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the extensions, in the order in which they win a clash'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "call" -d 'Run one tool, with no model'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "check" -d 'Start every extension, and fail if one does not load'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "new" -d 'Write a working Python extension to start from, and print its path'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "install" -d 'Install an extension from a file, a folder or a git URL'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Remove an extension that `vis ext install` installed'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand doctor" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand doctor" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand doctor" -l fix -d 'Download the local model now, and make vis\'s home owner-only'
complete -c vis -n "__fish_vis_using_subcommand doctor" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand doctor" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -f -a "login" -d 'Log in to an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -f -a "logout" -d 'Log out of an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -f -a "status" -d 'Say whether a provider has its key, and exit 4 if not'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -f -a "limits" -d 'Print the quotas that an extension\'s provider reports'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from limits" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. Repeats' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from limits" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from limits" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from limits" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from limits" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from limits" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from help" -f -a "login" -d 'Log in to an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from help" -f -a "logout" -d 'Log out of an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from help" -f -a "status" -d 'Say whether a provider has its key, and exit 4 if not'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from help" -f -a "limits" -d 'Print the quotas that an extension\'s provider reports'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand schema" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand schema" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand schema" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand schema" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand schema" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand completions" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand completions" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand completions" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand completions" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand completions" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "turn" -d 'Run one turn: a model with tools, on this workspace'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "batch" -d 'Run a turn for each line of a file, and print each record as its turn ends'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "attach" -d 'Follow a turn that another process runs, and exit as it does'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "attachments" -d 'Add, list and read the files kept with a session'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "cancel" -d 'Stop a session\'s running turn, and print its record once it has ended'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "queue" -d 'List, edit or remove the turns that wait for a busy session'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "sessions" -d 'List, read and manage stored sessions'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "workspace" -d 'Print the workspace\'s root or its files'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "settings" -d 'Show and change settings'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "trust" -d 'Trust this project\'s settings, extensions and MCP servers, as they are now'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "ext" -d 'Describe, call, check and install extensions'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "doctor" -d 'Check the store, settings, keys and sandbox, and say how to mend each fault'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "models" -d 'List the known models, with their limits and prices'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "schema" -d 'Print the JSON Schema of a record, or list the records'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "completions" -d 'Print a script that completes vis\'s commands in your shell'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn batch attach attachments cancel queue sessions workspace settings trust ext doctor models schema completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from attachments" -f -a "add" -d 'Keep files with a session; the model gets them with the next turn'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from attachments" -f -a "list" -d 'List every version of a session\'s files, oldest first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from attachments" -f -a "get" -d 'Print an attachment\'s record'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from attachments" -f -a "read" -d 'Write an attachment\'s exact bytes to stdout'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from attachments" -f -a "show" -d 'Put an image before the model for the next request only'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from queue" -f -a "list" -d 'List the waiting turns, the next to run first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from queue" -f -a "edit" -d 'Replace the prompt of a waiting turn'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from queue" -f -a "remove" -d 'Take a turn out of the queue; the process that sent it exits with 130'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "list" -d 'List sessions, the most recently active first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "search" -d 'Find sessions by the words in their titles, requests, replies, thinking and tool calls'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "read" -d 'Print a session: a window on its turns, what failed in it, and what it used'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "export" -d 'Write sessions to stdout, whole and with their files'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "import" -d 'Add sessions from an export of vis, or from the transcripts of Claude Code, Codex and pi'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "turns" -d 'List turns across sessions, newest first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "usage" -d 'Sum up tokens and cost by day, model or workspace'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "diff" -d 'Print what a session changed, as a patch that `git apply` takes'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "apply" -d 'Bring a session\'s changes into your files, all or none, and list them'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "undo" -d 'Put back the files that a session\'s latest turn or `apply` changed, and list them'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "fork" -d 'Copy a session, up to any turn, into a new one; prints the new id'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "rename" -d 'Change a session\'s title, its name, or both'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "delete" -d 'Delete sessions for good, and list them'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "prune" -d 'Delete the sessions that have been idle since a time, and list them'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from workspace" -f -a "root" -d 'Print the top of the git checkout, or the working folder outside one'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from workspace" -f -a "files" -d 'List the untracked files that git does not ignore, then the tracked ones, relative to the root'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from settings" -f -a "list" -d 'List the settings, with each value and where it comes from'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from settings" -f -a "get" -d 'Print a setting\'s value; of a secret, only whether it is set'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from settings" -f -a "set" -d 'Store a value'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from settings" -f -a "unset" -d 'Remove a value, so that the scope inherits one again'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from settings" -f -a "edit" -d 'Change settings in a menu'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "catalog" -d 'Print the reference of every tool, command, setting and hook'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "list" -d 'List the extensions, in the order in which they win a clash'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "call" -d 'Run one tool, with no model'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "check" -d 'Start every extension, and fail if one does not load'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "new" -d 'Write a working Python extension to start from, and print its path'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "install" -d 'Install an extension from a file, a folder or a git URL'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "remove" -d 'Remove an extension that `vis ext install` installed'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "login" -d 'Log in to an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "logout" -d 'Log out of an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "status" -d 'Say whether a provider has its key, and exit 4 if not'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "limits" -d 'Print the quotas that an extension\'s provider reports'
