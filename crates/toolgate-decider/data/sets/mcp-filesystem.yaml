description: What the tools of the reference MCP filesystem server do, on a server with `filesystem` in its name.
tools:
  "*filesystem*/{read_file,read_text_file,read_media_file,get_file_info}": { reads: path }
  "*filesystem*/read_multiple_files": { reads: paths }
  # These list names only.
  "*filesystem*/{list_directory,list_directory_with_sizes,directory_tree,search_files}": { reads: path }
  "*filesystem*/list_allowed_directories": { risk: low, is_write: false }

  "*filesystem*/{write_file,create_directory}": { writes: path }
  # It answers with a diff, even when it changes nothing.
  "*filesystem*/edit_file":
    - { when: { dryRun: { eq: true } }, reads: path }
    - { reads: path, writes: path }
  "*filesystem*/move_file": { reads: source, writes: [source, destination], recursive: true }
