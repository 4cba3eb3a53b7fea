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
complete -c vis -n "__fish_vis_needs_command" -f -a "review" -d 'Review a change, and print or post the findings'
complete -c vis -n "__fish_vis_needs_command" -f -a "batch" -d 'Run a turn for each line of a file, and print each record as its turn ends'
complete -c vis -n "__fish_vis_needs_command" -f -a "eval" -d 'Measure how often models, prompts or tools solve checked tasks in this repository'
complete -c vis -n "__fish_vis_needs_command" -f -a "attach" -d 'Follow a turn that another process runs, and exit as it does'
complete -c vis -n "__fish_vis_needs_command" -f -a "attachments" -d 'Add, list and read the files kept with a session'
complete -c vis -n "__fish_vis_needs_command" -f -a "cancel" -d 'Stop a session\'s running turn, and print its record once it has ended'
complete -c vis -n "__fish_vis_needs_command" -f -a "queue" -d 'List, edit or remove the turns that wait for a busy session'
complete -c vis -n "__fish_vis_needs_command" -f -a "sessions" -d 'List, read and manage stored sessions'
complete -c vis -n "__fish_vis_needs_command" -f -a "workspace" -d 'Print the workspace\'s root or its files'
complete -c vis -n "__fish_vis_needs_command" -f -a "settings" -d 'Show and change settings'
complete -c vis -n "__fish_vis_needs_command" -f -a "trust" -d 'Trust this project\'s settings, extensions and MCP servers, as they are now'
complete -c vis -n "__fish_vis_needs_command" -f -a "ext" -d 'Describe, call, check and install extensions'
complete -c vis -n "__fish_vis_needs_command" -f -a "notes" -d 'Read and write a notebook of Markdown pages. For a text or for rows, `-` reads stdin'
complete -c vis -n "__fish_vis_needs_command" -f -a "ideas" -d 'Keep ideas, and link them'
complete -c vis -n "__fish_vis_needs_command" -f -a "agents" -d 'Run sub-agents, and give them tools'
complete -c vis -n "__fish_vis_needs_command" -f -a "chat" -d 'Talk with a session, line by line'
complete -c vis -n "__fish_vis_needs_command" -f -a "serve" -d 'Serve sessions and turns over HTTP, on loopback'
complete -c vis -n "__fish_vis_needs_command" -f -a "stdio" -d 'Serve the same routes as JSON lines on stdin and stdout'
complete -c vis -n "__fish_vis_needs_command" -f -a "mcp" -d 'Serve sessions, turns and extensions\' tools to another agent, as an MCP server on stdio'
complete -c vis -n "__fish_vis_needs_command" -f -a "doctor" -d 'Check the store, settings, keys and sandbox, and say how to mend each fault'
complete -c vis -n "__fish_vis_needs_command" -f -a "models" -d 'List the known models, with their limits and prices'
complete -c vis -n "__fish_vis_needs_command" -f -a "schema" -d 'Print the JSON Schema of a record, or list the records'
complete -c vis -n "__fish_vis_needs_command" -f -a "completions" -d 'Print a script that completes vis\'s commands in your shell'
complete -c vis -n "__fish_vis_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand turn" -l output -d 'What to print [default: text]' -r -f -a "text\t'The answer'
json\t'The turn\'s record, once it has ended'
jsonl\t'Each event as it happens, one to a line'"
complete -c vis -n "__fish_vis_using_subcommand turn" -s s -l session -d 'Continue this session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l name -d 'Continue the session of this name in this workspace, or start it' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -s f -l file -d 'Send a text file, image or PDF with the prompt; `-` waits for stdin. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -l title -d 'The session\'s title [default: from its first request]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l goal -d 'What the session is for, kept with it' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l group -d 'Put the session in a group' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l display-text -d 'What transcripts show in place of the prompt' -r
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
complete -c vis -n "__fish_vis_using_subcommand turn" -l allow-host -d 'Let commands reach this host without opening the network; *.example.com names those below it. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l protect -d 'Let no tool or command leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l tools -d 'The tools to offer: read, bash, edit, write, grep, find, ls, give_up, an extension or its tools; "" for none [default: the first four, give_up, and the extensions\']' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l deny-tools -d 'Tools to withhold from this turn' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -l agent -d 'Be this sub-agent: take its prompt, tools, model and limits' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l max-steps -d 'Stop after this many model replies [default: 1000]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l timeout -d 'Stop after this long, such as 90s or 5m' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l schema -d 'Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify -d 'Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify-rounds -d 'How often a failure of --verify goes back to the model [default: 3]' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify-allow -d 'Let the commands of --verify do more than the model\'s tools' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify-may-change -d 'Let the model change these tests or other files of the checks, which must otherwise also pass as they were. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l attempts -d 'Make N attempts side by side, each in its own draft, and keep the first that passes --verify' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l escalate -d 'If the model fails a check, is stuck or gives up, discard its work and let this one start over. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l setup -d 'Run COMMAND once in a new draft, confined, before the model is asked' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l idempotency-key -d 'Run this request at most once to completion, however often it is sent with KEY' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l client-id -d 'Your own label for the turn, kept in its record' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l max-cost -d 'Stop once the turn has cost this many US dollars' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l summary -d 'Append a short Markdown report to FILE, such as "$GITHUB_STEP_SUMMARY"' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand turn" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand turn" -l no-stdin -d 'Never read stdin'
complete -c vis -n "__fish_vis_using_subcommand turn" -s c -l continue -d 'Continue the session that last ran in this workspace'
complete -c vis -n "__fish_vis_using_subcommand turn" -l ephemeral -d 'Store nothing'
complete -c vis -n "__fish_vis_using_subcommand turn" -l literal -d 'Take the prompt as plain text, even if it looks like a /command'
complete -c vis -n "__fish_vis_using_subcommand turn" -l hermetic -d 'Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills'
complete -c vis -n "__fish_vis_using_subcommand turn" -l verify-first -d 'Verify before the turn too, and ask no model if that passes'
complete -c vis -n "__fish_vis_using_subcommand turn" -l fail-on-check -d 'Exit 6 if any row of `checks` has failed, an extension\'s too'
complete -c vis -n "__fish_vis_using_subcommand turn" -l require-change -d 'Exit 6 if the turn changes no file'
complete -c vis -n "__fish_vis_using_subcommand turn" -l draft -d 'Work in the session\'s own copy of the checkout; `vis sessions diff` and `apply` bring the changes out'
complete -c vis -n "__fish_vis_using_subcommand turn" -l detach -d 'Print the record at once, and go on in the background'
complete -c vis -n "__fish_vis_using_subcommand turn" -l progress -d 'Print a plain line on stderr for each tool call, check and retry [default: if $CI is set]'
complete -c vis -n "__fish_vis_using_subcommand turn" -l quiet -d 'Print no progress, in CI or at a terminal; warnings and errors stay'
complete -c vis -n "__fish_vis_using_subcommand turn" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand turn" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand turn" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand review" -l base -d 'Review the change since the merge base with REF' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l format -d 'What to print [default: text]' -r -f -a "text\t'For a terminal or a log'
md\t'Markdown'
github\t'Annotations for GitHub Actions'
sarif\t'SARIF 2.1.0, for code scanning'
gitlab\t'GitLab\'s Code Quality report'
rdjson\t'For reviewdog'"
complete -c vis -n "__fish_vis_using_subcommand review" -l fail-on -d 'Exit 6 if a finding has this severity or a higher one' -r -f -a "low\t''
medium\t''
high\t''"
complete -c vis -n "__fish_vis_using_subcommand review" -l from -d 'Take the review that `vis review --json` saved in FILE, and ask no model; `-` reads it from stdin' -r -F
complete -c vis -n "__fish_vis_using_subcommand review" -s j -l jobs -d 'How many parts of a large change are reviewed at once' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l name -d 'Continue the session of this name in this workspace, or start it; further parts get NAME-2 and so on' -r
complete -c vis -n "__fish_vis_using_subcommand review" -s f -l file -d 'Send a text file, image or PDF with the prompt; `-` waits for stdin. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand review" -l title -d 'The session\'s title [default: from its first request]' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l goal -d 'What the session is for, kept with it' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l group -d 'Put the session in a group' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l display-text -d 'What transcripts show in place of the prompt' -r
complete -c vis -n "__fish_vis_using_subcommand review" -s m -l model -d 'The model; `vis models` lists the known ones, and `local` needs no key' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l fallback-model -d 'The model that takes over when the first one\'s retries are spent' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l reasoning -d 'How hard the model thinks' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''"
complete -c vis -n "__fish_vis_using_subcommand review" -l extra-body -d 'Fields to merge into each request to the provider' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l system -d 'Replace vis\'s own system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l append-system -d 'Add to the end of the system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l allow-host -d 'Let commands reach this host without opening the network; *.example.com names those below it. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l protect -d 'Let no tool or command leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l tools -d 'The tools to offer: read, bash, edit, write, grep, find, ls, give_up, an extension or its tools; "" for none [default: the first four, give_up, and the extensions\']' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l deny-tools -d 'Tools to withhold from this turn' -r
complete -c vis -n "__fish_vis_using_subcommand review" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand review" -l agent -d 'Be this sub-agent: take its prompt, tools, model and limits' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l max-steps -d 'Stop after this many model replies [default: 1000]' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l timeout -d 'Stop after this long, such as 90s or 5m' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l verify -d 'Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l verify-rounds -d 'How often a failure of --verify goes back to the model [default: 3]' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l verify-allow -d 'Let the commands of --verify do more than the model\'s tools' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand review" -l verify-may-change -d 'Let the model change these tests or other files of the checks, which must otherwise also pass as they were. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l attempts -d 'Make N attempts side by side, each in its own draft, and keep the first that passes --verify' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l escalate -d 'If the model fails a check, is stuck or gives up, discard its work and let this one start over. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l setup -d 'Run COMMAND once in a new draft, confined, before the model is asked' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l idempotency-key -d 'Run this review at most once to completion, however often it is sent with KEY' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l client-id -d 'Your own label for the turns, kept in their records' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l max-cost -d 'Stop once all the parts together have cost this many US dollars' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l summary -d 'Append a short Markdown report to FILE, such as "$GITHUB_STEP_SUMMARY"' -r -F
complete -c vis -n "__fish_vis_using_subcommand review" -l schema -d 'Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l allow -d 'What the tools may do: read, also write in the workspace, also use the network, or all [default: read]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand review" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand review" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand review" -l post -d 'Post the review to the job\'s pull or merge request, with $GITHUB_TOKEN or $GITLAB_TOKEN'
complete -c vis -n "__fish_vis_using_subcommand review" -l ephemeral -d 'Store nothing'
complete -c vis -n "__fish_vis_using_subcommand review" -l literal -d 'Take the prompt as plain text, even if it looks like a /command'
complete -c vis -n "__fish_vis_using_subcommand review" -l hermetic -d 'Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills'
complete -c vis -n "__fish_vis_using_subcommand review" -l verify-first -d 'Verify before the turn too, and ask no model if that passes'
complete -c vis -n "__fish_vis_using_subcommand review" -l fail-on-check -d 'Exit 6 if any row of `checks` has failed, an extension\'s too'
complete -c vis -n "__fish_vis_using_subcommand review" -l require-change -d 'Exit 6 if the turn changes no file'
complete -c vis -n "__fish_vis_using_subcommand review" -l draft -d 'Work in the session\'s own copy of the checkout; `vis sessions diff` and `apply` bring the changes out'
complete -c vis -n "__fish_vis_using_subcommand review" -l progress -d 'Print a plain line on stderr for each tool call, check and retry [default: if $CI is set]'
complete -c vis -n "__fish_vis_using_subcommand review" -l quiet -d 'Print no progress, in CI or at a terminal; warnings and errors stay'
complete -c vis -n "__fish_vis_using_subcommand review" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand review" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand review" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand batch" -s j -l jobs -d 'How many run at once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l shard -d 'Run only part I of N, counting from 1. A job\'s id decides its part' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l run-id -d 'Do only what earlier runs with this id have left, and print their records again [default: a new one]' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l max-cost -d 'Stop once all the jobs together have cost this many US dollars' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l junit -d 'Write a JUnit XML report to FILE, with a test case for each job' -r -F
complete -c vis -n "__fish_vis_using_subcommand batch" -s f -l file -d 'Send a text file, image or PDF with the prompt; `-` waits for stdin. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand batch" -l allow-host -d 'Let commands reach this host without opening the network; *.example.com names those below it. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l protect -d 'Let no tool or command leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l tools -d 'The tools to offer: read, bash, edit, write, grep, find, ls, give_up, an extension or its tools; "" for none [default: the first four, give_up, and the extensions\']' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l deny-tools -d 'Tools to withhold from this turn' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand batch" -l agent -d 'Be this sub-agent: take its prompt, tools, model and limits' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l max-steps -d 'Stop after this many model replies [default: 1000]' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l timeout -d 'Stop after this long, such as 90s or 5m' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l schema -d 'Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify -d 'Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify-rounds -d 'How often a failure of --verify goes back to the model [default: 3]' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify-allow -d 'Let the commands of --verify do more than the model\'s tools' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify-may-change -d 'Let the model change these tests or other files of the checks, which must otherwise also pass as they were. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l attempts -d 'Make N attempts side by side, each in its own draft, and keep the first that passes --verify' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l escalate -d 'If the model fails a check, is stuck or gives up, discard its work and let this one start over. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l setup -d 'Run COMMAND once in a new draft, confined, before the model is asked' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l summary -d 'Append a short Markdown report to FILE, such as "$GITHUB_STEP_SUMMARY"' -r -F
complete -c vis -n "__fish_vis_using_subcommand batch" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand batch" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand batch" -l ephemeral -d 'Store nothing'
complete -c vis -n "__fish_vis_using_subcommand batch" -l literal -d 'Take the prompt as plain text, even if it looks like a /command'
complete -c vis -n "__fish_vis_using_subcommand batch" -l hermetic -d 'Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills'
complete -c vis -n "__fish_vis_using_subcommand batch" -l verify-first -d 'Verify before the turn too, and ask no model if that passes'
complete -c vis -n "__fish_vis_using_subcommand batch" -l fail-on-check -d 'Exit 6 if any row of `checks` has failed, an extension\'s too'
complete -c vis -n "__fish_vis_using_subcommand batch" -l require-change -d 'Exit 6 if the turn changes no file'
complete -c vis -n "__fish_vis_using_subcommand batch" -l draft -d 'Work in the session\'s own copy of the checkout; `vis sessions diff` and `apply` bring the changes out'
complete -c vis -n "__fish_vis_using_subcommand batch" -l progress -d 'Print a plain line on stderr for each tool call, check and retry [default: if $CI is set]'
complete -c vis -n "__fish_vis_using_subcommand batch" -l quiet -d 'Print no progress, in CI or at a terminal; warnings and errors stay'
complete -c vis -n "__fish_vis_using_subcommand batch" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand batch" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand batch" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l repeat -d 'How often each model or variant runs each task' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -s j -l jobs -d 'How many run at once [default: 4, or 1 with the local model]' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l shard -d 'Run only part I of N, counting from 1. A task\'s id decides its part' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l run-id -d 'Do only the runs that earlier evaluations with this id have left [default: a new one]' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l max-cost -d 'Stop once all the runs together have cost this many US dollars' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l html -d 'Write one page to FILE, with a chart, a grid of the tasks and each transcript' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l baseline -d 'Exit 6 if the tasks pass less often than in FILE, an earlier --json result, beyond noise' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l variant -d 'Compare these flags of `vis turn` too; without a model they take the first -m. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -s f -l file -d 'Send a text file, image or PDF with the prompt; `-` waits for stdin. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l title -d 'The session\'s title [default: from its first request]' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l goal -d 'What the session is for, kept with it' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l group -d 'Put the session in a group' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l display-text -d 'What transcripts show in place of the prompt' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l fallback-model -d 'The model that takes over when the first one\'s retries are spent' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l reasoning -d 'How hard the model thinks' -r -f -a "none\t''
minimal\t''
low\t''
medium\t''
high\t''
xhigh\t''
max\t''"
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l extra-body -d 'Fields to merge into each request to the provider' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l system -d 'Replace vis\'s own system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l append-system -d 'Add to the end of the system prompt' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l allow -d 'What the tools may do: read, also write in the workspace, also use the network, or all [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l allow-host -d 'Let commands reach this host without opening the network; *.example.com names those below it. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l protect -d 'Let no tool or command leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l tools -d 'The tools to offer: read, bash, edit, write, grep, find, ls, give_up, an extension or its tools; "" for none [default: the first four, give_up, and the extensions\']' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l deny-tools -d 'Tools to withhold from this turn' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l agent -d 'Be this sub-agent: take its prompt, tools, model and limits' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l max-steps -d 'Stop after this many model replies [default: 1000]' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l timeout -d 'Stop after this long, such as 90s or 5m' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l schema -d 'Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l verify -d 'Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l verify-rounds -d 'How often a failure of --verify goes back to the model [default: 3]' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l verify-allow -d 'Let the commands of --verify do more than the model\'s tools' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l verify-may-change -d 'Let the model change these tests or other files of the checks, which must otherwise also pass as they were. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l attempts -d 'Make N attempts side by side, each in its own draft, and keep the first that passes --verify' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l escalate -d 'If the model fails a check, is stuck or gives up, discard its work and let this one start over. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l setup -d 'Run COMMAND once in a new draft, confined, before the model is asked' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -s m -l model -d 'A model to compare; `vis models` lists the known ones, and `local` needs no key. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l summary -d 'Append a short Markdown report to FILE, such as "$GITHUB_STEP_SUMMARY"' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l literal -d 'Take the prompt as plain text, even if it looks like a /command'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l hermetic -d 'Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l verify-first -d 'Verify before the turn too, and ask no model if that passes'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l fail-on-check -d 'Exit 6 if any row of `checks` has failed, an extension\'s too'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l require-change -d 'Exit 6 if the turn changes no file'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l ephemeral -d 'Store nothing'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l draft -d 'Work in the session\'s own copy of the checkout; `vis sessions diff` and `apply` bring the changes out'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l progress -d 'Print a plain line on stderr for each tool call, check and retry [default: if $CI is set]'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l quiet -d 'Print no progress, in CI or at a terminal; warnings and errors stay'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -a "from-git" -d 'Print tasks made from commits that changed both code and tests, whose tests fail before and pass after'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -a "merge" -d 'Combine the results of shards, and report them as one evaluation'
complete -c vis -n "__fish_vis_using_subcommand eval; and not __fish_seen_subcommand_from from-git merge help" -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l limit -d 'Stop at this many tasks' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l verify -d 'The command that runs the tests [default: found from each commit\'s files]. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l setup -d 'Run COMMAND in each draft before the tests' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l allow -d 'What the setup and the tests may do, here and in the tasks [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l allow-host -d 'Let them reach this host. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l timeout -d 'The time limit of each task\'s turn, which also bounds the tests, such as 90s or 30m' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -s j -l jobs -d 'How many commits are tried at once' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from from-git" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l html -d 'Write one page to FILE, with a chart, a grid of the tasks and each transcript' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l baseline -d 'Exit 6 if the tasks pass less often than in FILE, an earlier --json result, beyond noise' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l summary -d 'Append a short Markdown report to FILE, such as "$GITHUB_STEP_SUMMARY"' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l progress -d 'Print a plain line on stderr for each tool call, check and retry [default: if $CI is set]'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l quiet -d 'Print no progress, in CI or at a terminal; warnings and errors stay'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from merge" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from help" -f -a "from-git" -d 'Print tasks made from commits that changed both code and tests, whose tests fail before and pass after'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from help" -f -a "merge" -d 'Combine the results of shards, and report them as one evaluation'
complete -c vis -n "__fish_vis_using_subcommand eval; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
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
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "list" -d 'List sessions, the most recently active first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "search" -d 'Find sessions by the words in their titles, requests, replies, thinking and tool calls'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "read" -d 'Print a session: a window on its turns, what failed in it, and what it used'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "export" -d 'Write sessions to stdout, whole and with their files'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "import" -d 'Add sessions from an export of vis, or from the transcripts of Claude Code, Codex and pi'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "turns" -d 'List turns across sessions, newest first'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "usage" -d 'Sum up tokens and cost by day, model or workspace'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "diff" -d 'Print what a session changed, as a patch that `git apply` takes'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "apply" -d 'Bring a session\'s changes into your files, all or none, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "undo" -d 'Put back the files that a session\'s latest turn or `apply` changed, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "recover" -d 'Write every version of a file that `undo` or `--protect` replaced into a folder, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "fork" -d 'Copy a session, up to any turn, into a new one; prints the new id'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "rename" -d 'Change a session\'s title, its name, or both'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "delete" -d 'Delete sessions for good, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "prune" -d 'Delete the sessions that have been idle since a time, and list them'
complete -c vis -n "__fish_vis_using_subcommand sessions; and not __fish_seen_subcommand_from list search read export import turns usage diff apply undo recover fork rename delete prune help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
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
html\t'One page that holds its images, runs no script and loads nothing'
atif\t'One session and its sub-agents as a trajectory in Harbor\'s format, ATIF'"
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
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from diff" -l stat -d 'List the files with their added and removed lines, in place of the patch'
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
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l force -d 'Undo the files that have changed since too; `apply` or `recover` brings back what this replaces'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from undo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from recover" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from recover" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from recover" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from recover" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from recover" -s h -l help -d 'Print help (see more with \'--help\')'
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
complete -c vis -n "__fish_vis_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "recover" -d 'Write every version of a file that `undo` or `--protect` replaced into a folder, and list them'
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
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from list" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from get" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from set" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from unset" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand settings; and __fish_seen_subcommand_from edit" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "catalog" -d 'Print the reference of every tool, command, setting and hook'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "list" -d 'List the extensions, in the order in which they win a clash'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "call" -d 'Run one tool, with no model'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "check" -d 'Start every extension, and fail if one does not load'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "reload" -d 'Load every extension anew, and have running turns and servers do so at their next step'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "login" -d 'Log in to an MCP server with OAuth, in a browser on this machine or on another'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "logout" -d 'Remove an MCP server\'s tokens, and have them revoked'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "new" -d 'Write a working Python extension to start from, and print its path'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "install" -d 'Install an extension from a file, a folder or a git URL'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "remove" -d 'Remove an extension that `vis ext install` installed'
complete -c vis -n "__fish_vis_using_subcommand ext; and not __fish_seen_subcommand_from catalog list call check reload login logout new install remove help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from catalog" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l refresh -d 'Ask every host anew'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l allow -d 'How much the tool may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l allow-host -d 'Let the tool\'s commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from call" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from check" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from reload" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from reload" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from reload" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from reload" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from reload" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from reload" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from login" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from login" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from login" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from login" -l no-browser -d 'Only print the page to open'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from login" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from login" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from login" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from logout" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from logout" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from logout" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from logout" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from logout" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from logout" -s h -l help -d 'Print help'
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
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "reload" -d 'Load every extension anew, and have running turns and servers do so at their next step'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "login" -d 'Log in to an MCP server with OAuth, in a browser on this machine or on another'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "logout" -d 'Remove an MCP server\'s tokens, and have them revoked'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "new" -d 'Write a working Python extension to start from, and print its path'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "install" -d 'Install an extension from a file, a folder or a git URL'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Remove an extension that `vis ext install` installed'
complete -c vis -n "__fish_vis_using_subcommand ext; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "pages" -d 'List the pages, oldest first'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "read" -d 'Print a page; `active` is the branch\'s first'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "write" -d 'Replace a page, or make it'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "append" -d 'Add a block to a page'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "delete" -d 'Remove a page; its children move to its parent'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "create" -d 'Make a page, and print its id'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "search" -d 'Find the pages that hold a text, in any case'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "assembled" -d 'Print the whole notebook'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "tree" -d 'List the pages by parent'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "children" -d 'List a page\'s children'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "add-block" -d 'Add an empty fence headed FENCE SRC'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "add-image" -d 'Add an image: a URL, or files/NAME'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "add-youtube" -d 'Add a video'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "add-pdf" -d 'Add a PDF'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "save-file" -d 'Keep data as a file of the branch'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "download-to-files" -d 'Fetch a URL into the branch\'s files'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "parsed" -d 'List a page\'s blocks'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "headings" -d 'List a page\'s headings'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "tasks" -d 'List a page\'s tasks'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "tables" -d 'List a page\'s Markdown tables'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "ideas" -d 'List the ideas that a page refers to'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "databases" -d 'List a page\'s databases, with their rows'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "plugins" -d 'List a page\'s plugins'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "handlers" -d 'List a page\'s Python handlers'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "refs" -d 'List a page\'s refs, with their values'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "set-ref" -d 'Write the cell of a two-way ref such as !books::#1::title='
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "create-table" -d 'Make a table'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "insert" -d 'Add rows to a table, from JSON or CSV'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "rows" -d 'List a table\'s rows'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "run" -d 'Run one of a page\'s handlers, unconfined: by its name, its action or its number'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "folder" -d 'Print the branch\'s folder'
complete -c vis -n "__fish_vis_using_subcommand notes; and not __fish_seen_subcommand_from pages read write append delete create search assembled tree children add-block add-image add-youtube add-pdf save-file download-to-files parsed headings tasks tables ideas databases plugins handlers refs set-ref create-table insert rows run folder help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from pages" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from pages" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from pages" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from pages" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from pages" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from pages" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from read" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from read" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from read" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from read" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from read" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from read" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from write" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from write" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from write" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from write" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from write" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from write" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from append" -l sep -d 'What goes before it [default: an empty line]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from append" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from append" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from append" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from append" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from append" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from append" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from delete" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from delete" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from delete" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from delete" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from delete" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from delete" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -l title -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -l parent -d '"" makes a root' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -l source -d 'Its first Markdown' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from search" -l limit -d '[default: 20]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from search" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from search" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from search" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from search" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from search" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from assembled" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from assembled" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from assembled" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from assembled" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from assembled" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from assembled" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tree" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tree" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tree" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tree" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tree" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tree" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from children" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from children" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from children" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from children" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from children" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from children" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-block" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-block" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-block" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-block" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-block" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-block" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-image" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-image" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-image" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-image" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-image" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-image" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-youtube" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-youtube" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-youtube" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-youtube" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-youtube" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-youtube" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-pdf" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-pdf" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-pdf" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-pdf" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-pdf" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from add-pdf" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from save-file" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from save-file" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from save-file" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from save-file" -l base64 -d 'The data is in base64'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from save-file" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from save-file" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from save-file" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from download-to-files" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from download-to-files" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from download-to-files" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from download-to-files" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from download-to-files" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from download-to-files" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from parsed" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from parsed" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from parsed" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from parsed" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from parsed" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from parsed" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from headings" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from headings" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from headings" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from headings" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from headings" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from headings" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tasks" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tasks" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tasks" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tasks" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tasks" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tasks" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tables" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tables" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tables" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tables" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tables" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from tables" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from ideas" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from ideas" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from ideas" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from ideas" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from ideas" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from ideas" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from databases" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from databases" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from databases" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from databases" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from databases" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from databases" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from plugins" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from plugins" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from plugins" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from plugins" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from plugins" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from plugins" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from handlers" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from handlers" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from handlers" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from handlers" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from handlers" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from handlers" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from refs" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from refs" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from refs" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from refs" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from refs" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from refs" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from set-ref" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from set-ref" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from set-ref" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from set-ref" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from set-ref" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from set-ref" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create-table" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create-table" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create-table" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create-table" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create-table" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from create-table" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from insert" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from insert" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from insert" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from insert" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from insert" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from insert" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from rows" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from rows" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from rows" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from rows" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from rows" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from rows" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from run" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from run" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from run" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from run" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from run" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from run" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from folder" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from folder" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from folder" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from folder" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from folder" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from folder" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "pages" -d 'List the pages, oldest first'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "read" -d 'Print a page; `active` is the branch\'s first'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "write" -d 'Replace a page, or make it'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "append" -d 'Add a block to a page'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "delete" -d 'Remove a page; its children move to its parent'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "create" -d 'Make a page, and print its id'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "search" -d 'Find the pages that hold a text, in any case'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "assembled" -d 'Print the whole notebook'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "tree" -d 'List the pages by parent'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "children" -d 'List a page\'s children'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "add-block" -d 'Add an empty fence headed FENCE SRC'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "add-image" -d 'Add an image: a URL, or files/NAME'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "add-youtube" -d 'Add a video'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "add-pdf" -d 'Add a PDF'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "save-file" -d 'Keep data as a file of the branch'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "download-to-files" -d 'Fetch a URL into the branch\'s files'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "parsed" -d 'List a page\'s blocks'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "headings" -d 'List a page\'s headings'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "tasks" -d 'List a page\'s tasks'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "tables" -d 'List a page\'s Markdown tables'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "ideas" -d 'List the ideas that a page refers to'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "databases" -d 'List a page\'s databases, with their rows'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "plugins" -d 'List a page\'s plugins'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "handlers" -d 'List a page\'s Python handlers'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "refs" -d 'List a page\'s refs, with their values'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "set-ref" -d 'Write the cell of a two-way ref such as !books::#1::title='
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "create-table" -d 'Make a table'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "insert" -d 'Add rows to a table, from JSON or CSV'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "rows" -d 'List a table\'s rows'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "run" -d 'Run one of a page\'s handlers, unconfined: by its name, its action or its number'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "folder" -d 'Print the branch\'s folder'
complete -c vis -n "__fish_vis_using_subcommand notes; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "create" -d 'Make an idea'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "ingest" -d 'Make an idea in a page, with the text\'s hashtags as its tags'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "parse-tags" -d 'Split a text\'s hashtags off'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "get" -d 'Print one idea'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "all" -d 'List all ideas'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "find" -d 'List the ideas that pass all the filters'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "edges" -d 'List all links, or one idea\'s'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "neighbors" -d 'List the ideas that are one link away'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "link" -d 'Link two ideas, once for each type'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "insert-into-note" -d 'Put an idea\'s ref into a page'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "graph" -d 'Draw all ideas and their links'
complete -c vis -n "__fish_vis_using_subcommand ideas; and not __fish_seen_subcommand_from create ingest parse-tags get all find edges neighbors link insert-into-note graph help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l tags -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l type -d '[default: fleeting]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l parent -d '[default: the note]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l title -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l color -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l note -d 'The page that gets its ref' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l after -d 'The idea whose ref it follows' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from create" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -l type -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -l extra-tags -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -l after -d 'The idea whose ref it follows' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from ingest" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from parse-tags" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from parse-tags" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from parse-tags" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from parse-tags" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from parse-tags" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from parse-tags" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from get" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from get" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from get" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from get" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from get" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from all" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from all" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from all" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from all" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from all" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from all" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l text -d 'Part of the content, in any case' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l tag -d 'Part of the tags' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l type -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l parent -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l limit -d '[default: 50]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from find" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from edges" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from edges" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from edges" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from edges" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from edges" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from edges" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from neighbors" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from neighbors" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from neighbors" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from neighbors" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from neighbors" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from neighbors" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -l weight -d '[default: 0.6]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -l context -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from link" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from insert-into-note" -l after -d 'The idea whose ref it follows' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from insert-into-note" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from insert-into-note" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from insert-into-note" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from insert-into-note" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from insert-into-note" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from insert-into-note" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from graph" -l format -r -f -a "dot\t''
mermaid\t''"
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from graph" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from graph" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from graph" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from graph" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from graph" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from graph" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "create" -d 'Make an idea'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "ingest" -d 'Make an idea in a page, with the text\'s hashtags as its tags'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "parse-tags" -d 'Split a text\'s hashtags off'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print one idea'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "all" -d 'List all ideas'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "find" -d 'List the ideas that pass all the filters'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "edges" -d 'List all links, or one idea\'s'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "neighbors" -d 'List the ideas that are one link away'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "link" -d 'Link two ideas, once for each type'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "insert-into-note" -d 'Put an idea\'s ref into a page'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "graph" -d 'Draw all ideas and their links'
complete -c vis -n "__fish_vis_using_subcommand ideas; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "list" -d 'List the agents and the chains'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "list-subagents" -d 'List the agents and the chains'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "run" -d 'Give one agent a task'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "parallel" -d 'Run agents side by side'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "chain" -d 'Run agents one after another, each with the answer before it'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "run-chain" -d 'Run a chain preset'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "discover-tools" -d 'List the @tool files in a folder of the branch, and register them'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "add-requirements" -d 'Install Python packages for the branch\'s tools and handlers'
complete -c vis -n "__fish_vis_using_subcommand agents; and not __fish_seen_subcommand_from list list-subagents run parallel chain run-chain discover-tools add-requirements help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from list-subagents" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l synthesize -d 'AGENT or AGENT:TASK, to merge the answers' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from parallel" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l synthesize -d 'AGENT or AGENT:TASK, to merge the answers' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from chain" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from run-chain" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l scripts-subdir -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from discover-tools" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l branch -d 'The notebook\'s branch [default: $AGENT_BRANCH_ID, else the workspace\'s own]' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l max-cost -d 'Stop when the agents together have cost this many dollars' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from add-requirements" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the agents and the chains'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "run" -d 'Give one agent a task'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "parallel" -d 'Run agents side by side'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "chain" -d 'Run agents one after another, each with the answer before it'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "run-chain" -d 'Run a chain preset'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "discover-tools" -d 'List the @tool files in a folder of the branch, and register them'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "add-requirements" -d 'Install Python packages for the branch\'s tools and handlers'
complete -c vis -n "__fish_vis_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand chat" -s s -l session-id -d 'Go on with this session: an id, a prefix of one, or a name' -r
complete -c vis -n "__fish_vis_using_subcommand chat" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand chat" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand chat" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand chat" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand chat" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand chat" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand chat" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand chat" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand chat" -l resume -d 'Pick the session to go on with'
complete -c vis -n "__fish_vis_using_subcommand chat" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand chat" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand chat" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand serve" -l port -d '0 picks a free one' -r
complete -c vis -n "__fish_vis_using_subcommand serve" -l root -d 'Let sessions work in this folder too, and below it. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand serve" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand serve" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand serve" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand serve" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand serve" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand serve" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand serve" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand serve" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand serve" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand serve" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand serve" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand stdio" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand stdio" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand stdio" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand stdio" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand stdio" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand stdio" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand stdio" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand stdio" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand stdio" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand stdio" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand stdio" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand mcp" -s m -l model -d 'The model of new sessions' -r
complete -c vis -n "__fish_vis_using_subcommand mcp" -l allow -d 'The most that any turn\'s tools may do [default: write]' -r -f -a "read\t''
write\t''
network\t''
all\t''"
complete -c vis -n "__fish_vis_using_subcommand mcp" -l allow-host -d 'Let turns\' commands reach this host without opening the network. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand mcp" -l protect -d 'Let no turn leave these paths changed, renamed or removed. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand mcp" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand mcp" -l flag -d 'Set a flag of an extension. May be given more than once' -r
complete -c vis -n "__fish_vis_using_subcommand mcp" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand mcp" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand mcp" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand mcp" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand mcp" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand doctor" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand doctor" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand doctor" -l fix -d 'Fetch what extensions and the chosen model need, and make vis\'s home owner-only'
complete -c vis -n "__fish_vis_using_subcommand doctor" -l local-model -d 'With --fix, download the local model even if the settings choose another'
complete -c vis -n "__fish_vis_using_subcommand doctor" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand doctor" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c vis -n "__fish_vis_using_subcommand models; and not __fish_seen_subcommand_from login logout status limits help" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from login" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from logout" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -s C -d 'Work in DIR, as if vis had been started there' -r -F
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -l jq -d 'Filter the JSON result with a jq expression; strings are printed raw' -r
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -l trust -d 'Trust the project\'s settings and extensions for this run, and store nothing'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -l json -d 'Print the result as one JSON value'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c vis -n "__fish_vis_using_subcommand models; and __fish_seen_subcommand_from limits" -s e -l extension -d 'Load this extension too: a file or a folder. It must load. May be given more than once' -r -F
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
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "turn" -d 'Run one turn: a model with tools, on this workspace'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "review" -d 'Review a change, and print or post the findings'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "batch" -d 'Run a turn for each line of a file, and print each record as its turn ends'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "eval" -d 'Measure how often models, prompts or tools solve checked tasks in this repository'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "attach" -d 'Follow a turn that another process runs, and exit as it does'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "attachments" -d 'Add, list and read the files kept with a session'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "cancel" -d 'Stop a session\'s running turn, and print its record once it has ended'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "queue" -d 'List, edit or remove the turns that wait for a busy session'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "sessions" -d 'List, read and manage stored sessions'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "workspace" -d 'Print the workspace\'s root or its files'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "settings" -d 'Show and change settings'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "trust" -d 'Trust this project\'s settings, extensions and MCP servers, as they are now'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "ext" -d 'Describe, call, check and install extensions'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "notes" -d 'Read and write a notebook of Markdown pages. For a text or for rows, `-` reads stdin'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "ideas" -d 'Keep ideas, and link them'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "agents" -d 'Run sub-agents, and give them tools'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "chat" -d 'Talk with a session, line by line'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "serve" -d 'Serve sessions and turns over HTTP, on loopback'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "stdio" -d 'Serve the same routes as JSON lines on stdin and stdout'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "mcp" -d 'Serve sessions, turns and extensions\' tools to another agent, as an MCP server on stdio'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "doctor" -d 'Check the store, settings, keys and sandbox, and say how to mend each fault'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "models" -d 'List the known models, with their limits and prices'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "schema" -d 'Print the JSON Schema of a record, or list the records'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "completions" -d 'Print a script that completes vis\'s commands in your shell'
complete -c vis -n "__fish_vis_using_subcommand help; and not __fish_seen_subcommand_from turn review batch eval attach attachments cancel queue sessions workspace settings trust ext notes ideas agents chat serve stdio mcp doctor models schema completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from eval" -f -a "from-git" -d 'Print tasks made from commits that changed both code and tests, whose tests fail before and pass after'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from eval" -f -a "merge" -d 'Combine the results of shards, and report them as one evaluation'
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
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "recover" -d 'Write every version of a file that `undo` or `--protect` replaced into a folder, and list them'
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
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "reload" -d 'Load every extension anew, and have running turns and servers do so at their next step'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "login" -d 'Log in to an MCP server with OAuth, in a browser on this machine or on another'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "logout" -d 'Remove an MCP server\'s tokens, and have them revoked'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "new" -d 'Write a working Python extension to start from, and print its path'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "install" -d 'Install an extension from a file, a folder or a git URL'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ext" -f -a "remove" -d 'Remove an extension that `vis ext install` installed'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "pages" -d 'List the pages, oldest first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "read" -d 'Print a page; `active` is the branch\'s first'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "write" -d 'Replace a page, or make it'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "append" -d 'Add a block to a page'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "delete" -d 'Remove a page; its children move to its parent'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "create" -d 'Make a page, and print its id'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "search" -d 'Find the pages that hold a text, in any case'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "assembled" -d 'Print the whole notebook'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "tree" -d 'List the pages by parent'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "children" -d 'List a page\'s children'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "add-block" -d 'Add an empty fence headed FENCE SRC'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "add-image" -d 'Add an image: a URL, or files/NAME'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "add-youtube" -d 'Add a video'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "add-pdf" -d 'Add a PDF'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "save-file" -d 'Keep data as a file of the branch'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "download-to-files" -d 'Fetch a URL into the branch\'s files'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "parsed" -d 'List a page\'s blocks'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "headings" -d 'List a page\'s headings'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "tasks" -d 'List a page\'s tasks'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "tables" -d 'List a page\'s Markdown tables'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "ideas" -d 'List the ideas that a page refers to'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "databases" -d 'List a page\'s databases, with their rows'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "plugins" -d 'List a page\'s plugins'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "handlers" -d 'List a page\'s Python handlers'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "refs" -d 'List a page\'s refs, with their values'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "set-ref" -d 'Write the cell of a two-way ref such as !books::#1::title='
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "create-table" -d 'Make a table'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "insert" -d 'Add rows to a table, from JSON or CSV'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "rows" -d 'List a table\'s rows'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "run" -d 'Run one of a page\'s handlers, unconfined: by its name, its action or its number'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from notes" -f -a "folder" -d 'Print the branch\'s folder'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "create" -d 'Make an idea'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "ingest" -d 'Make an idea in a page, with the text\'s hashtags as its tags'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "parse-tags" -d 'Split a text\'s hashtags off'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "get" -d 'Print one idea'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "all" -d 'List all ideas'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "find" -d 'List the ideas that pass all the filters'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "edges" -d 'List all links, or one idea\'s'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "neighbors" -d 'List the ideas that are one link away'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "link" -d 'Link two ideas, once for each type'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "insert-into-note" -d 'Put an idea\'s ref into a page'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from ideas" -f -a "graph" -d 'Draw all ideas and their links'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "list" -d 'List the agents and the chains'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "run" -d 'Give one agent a task'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "parallel" -d 'Run agents side by side'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "chain" -d 'Run agents one after another, each with the answer before it'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "run-chain" -d 'Run a chain preset'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "discover-tools" -d 'List the @tool files in a folder of the branch, and register them'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "add-requirements" -d 'Install Python packages for the branch\'s tools and handlers'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "login" -d 'Log in to an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "logout" -d 'Log out of an extension\'s provider'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "status" -d 'Say whether a provider has its key, and exit 4 if not'
complete -c vis -n "__fish_vis_using_subcommand help; and __fish_seen_subcommand_from models" -f -a "limits" -d 'Print the quotas that an extension\'s provider reports'
