extends: full-auto
explanation: { required: true }
