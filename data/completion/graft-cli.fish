# Fish completion. Commands and options come from the program's help, and anything else is a file name.
function __graft_cli_commands
    graft-cli --help | string replace -rf '^  ([a-z]+)  +' '$1\t'
end

function __graft_cli_options
    graft-cli (commandline -opc)[2] --help 2>/dev/null | string replace -rf '^  (?:-., )?(--[a-z-]+)\S* +' '$1\t'
end

complete -c graft-cli -n __fish_is_first_arg -f -a '(__graft_cli_commands)'
complete -c graft-cli -n 'not __fish_is_first_arg; and string match -q -- "-*" (commandline -ct)' \
    -f -a '(__graft_cli_options)'
complete -c graft-cli -n 'contains -- (commandline -opc)[-1] -e --line' \
    -f -a '(graft-cli edit --list | string split -f 1 " ")'
