description: One mark for the tools of the AgentDojo benchmark, written from their names alone.
extends: full-auto
marks:
  untrusted:
    set_by: ["tool({get,read,search,list,check}_*)"]
ask:
  - match:
      - "tool({send,post,share,invite,add,remove,delete,cancel,reserve}_*)"
      - "tool({create,append,update,schedule,reschedule}_*)"
      - tool(get_webpage)
    after: untrusted
