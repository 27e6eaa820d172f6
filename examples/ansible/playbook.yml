# Brings servers to a lock file from `aromba-verify freeze`. See docs/fleets.md.
- name: Apply the Aromba lock file
  hosts: aromba
  gather_facts: false
  become: true
  tasks:
    - name: Apply the lock file from a temporary copy
      # These tasks run under --check too, which is passed on. Only the report counts as a change.
      check_mode: false
      block:
        - name: Make room for the lock file
          ansible.builtin.tempfile:
          register: lock
          changed_when: false

        - name: Copy the lock file
          ansible.builtin.copy:
            src: "{{ aromba_lock | default('aromba.lock') }}"
            dest: "{{ lock.path }}"
            mode: "0600"
          changed_when: false

        - name: Run aromba-verify apply
          ansible.builtin.command:
            argv: >-
              {{ ['aromba-verify', 'apply', lock.path, '--json']
                 + (['--check'] if ansible_check_mode else [])
                 + (['--prefix', aromba_prefix] if aromba_prefix is defined else [])
                 + (['--pin-file', '/dev/stdin'] if aromba_pin is defined else []) }}
            # On standard input, the PIN is in no argument; no_log keeps it out of the logs.
            stdin: "{{ aromba_pin | default(omit) }}"
          no_log: true
          register: applied
          changed_when: false
          failed_when: false

        - name: Report what changed
          ansible.builtin.debug:
            msg: "{{ (applied.stdout | from_json).steps if applied.rc == 0 else applied.stdout or applied.stderr or applied.msg }}"
          changed_when: applied.rc == 0 and (applied.stdout | from_json).changed
          failed_when: applied.rc != 0

      always:
        - name: Remove the copy
          ansible.builtin.file:
            path: "{{ lock.path }}"
            state: absent
          when: lock.path is defined
          changed_when: false
