<abi-corpus version='2.1' soname='libpto.so.0'>
<elf-function-symbols>
<elf-symbol name='pto_add' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_alu' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_apply' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_argsort' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_assert' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_atomic' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_atomic_cas' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_attend' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_attention' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_break_if' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_begin_access' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_end_access' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_export' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_get_address' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_get_data' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_get_device' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_get_flags' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_get_size' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_import' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_map' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_new' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_set_name' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_buffer_unmap' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_builder_finish' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_builder_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_builder_new' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_card_list_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_card_list_get_count' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_card_list_get_path' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_card_list_new' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_chain' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_concatenate' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_cancel' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_get_device' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_get_status' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_get_trap' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_new' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_read_last_state' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_read_state' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_run' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_set_route' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_set_trap_handler' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_context_submit' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_conv2d' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_copy' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dequantize' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_check' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_close' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_describe_address' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_get_fd' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_get_info' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_next_trap' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_open' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_device_read_counters' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_disassemble_instruction' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dtype_bits' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dtype_from_name' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dtype_name' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dump_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dump_from_file' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dump_get_info' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dump_get_job' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_dump_get_queue' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_elementwise' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_else' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_emit' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_emit_branch' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_emit_code' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_event_free' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_event_get_time_ns' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_event_wait' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_fill' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_fp32' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_fp64' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_function_name' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_gather_rows' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_gelu' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_gemm' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_gmov' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_gpr_name' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_graph_free' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_if_begin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_if_end' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_im2col' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_imm' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_instruction_get_boundary' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_continue' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_export' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_get_result' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_pause' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_set_gpr' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_set_pc' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_wait' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_job_wait_pause' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_kernels_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_kernels_get_run_ns' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_kernels_new' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_label_new' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_label_place' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_last_error' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_launch_set_gpr' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_loop_begin' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_loop_end' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_madd' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_mask' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_matmul' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_mgather' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_mgather_cas' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_mgather_mask' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_mscatter' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_mscatter_mask' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_mul' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_normalize' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_nth_result' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_operation' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_pad' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_pe' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_pool2d' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_check' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_disassemble' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_from_code' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_from_file' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_from_image' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_from_source' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_get_code' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_get_entry' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_get_file' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_get_line' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_get_name' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_ref' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_to_image' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_unref' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_program_validate' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_quantize' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_reduce' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_reg' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_reg_plus' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_repack' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_repeat' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_rms_norm' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_room' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_rope' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_row_softmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_rule_adr' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_rule_decision' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_rule_name' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_rule_text' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_scalar_compare' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_scalar_convert' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_scalar_load' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_scalar_select' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_scalar_store' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_scatter_rows' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_set' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_shared' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_softmax' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_source_position' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_from_image' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_get_code_address' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_get_image' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_get_record' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_get_registers' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_get_shared' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_state_get_tile' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_begin_graph' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_cancel' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_end_graph' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_free' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_new' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_read_counters' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_record_event' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_run_graph' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_run_program' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_set_label' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_set_trace' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_wait' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_stream_wait_event' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tabs' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tadd' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tadds' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tand' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tands' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tci' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcmp' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcmps' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolargmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolargmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpand' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpandadd' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpanddiv' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpandexpdif' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpandmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpandmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpandmul' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolexpandsub' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolprod' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcolsum' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tconcat' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tcvt' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tdequant' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tdiv' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tdivs' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tensor_dense' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tensor_slice' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tensor_transpose' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_texp' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_texpands' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_textract' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tfillpad' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tfma' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tgather' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tgemv' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tgemv_acc' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tgemv_bias' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tgemv_mx' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tgemv_mx_acc' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tgemv_mx_bias' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_thistogram' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_thread_id' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tile_columns' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tile_dtype' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tile_rows' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_timg2col' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tinsert' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tload' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tlog' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmatmul' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmatmul_acc' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmatmul_bias' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmatmul_mx' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmatmul_mx_acc' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmatmul_mx_bias' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmaxs' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmins' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmov' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmrgsort' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmul' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tmuls' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tneg' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tnot' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tor' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tors' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tpartadd' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tpartmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tpartmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tpartmul' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tprefetch' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tquant' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trace_clear' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trace_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trace_get_count' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trace_get_record' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trace_new' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_transpose' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_discard' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_free' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_get_cause' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_get_code_address' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_get_context' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_get_first' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_get_message' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_get_record' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_get_sequence' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_kind_name' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_resume' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_resume_and_pause' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_set_gpr' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trap_set_pc' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trecip' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trelu' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trem' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trems' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowargmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowargmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpand' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpandadd' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpanddiv' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpandexpdif' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpandmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpandmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpandmul' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowexpandsub' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowmax' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowmin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowprod' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trowsum' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_trsqrt' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tscatter' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tsel' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tsels' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tshl' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tshls' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tshr' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tshrs' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tsort' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tsqrt' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tstore' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tsub' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_tsubs' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_ttrans' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_ttri' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_txor' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_txors' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_type_block_bytes' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_type_block_elements' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_type_name' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_version' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_while_begin' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_with' version='PTO_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_with_shape' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_with_valid_columns' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
<elf-symbol name='pto_with_valid_rows' version='PTO_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
</elf-function-symbols>
<abi-instr address-size='64' path='pto.h'>
<array-type-def dimensions='2' type-id='b96825af' size-in-bits='256' id='0fbe3728'>
<subrange length='8' type-id='f0981eec' id='56e0c0b1' />
<subrange length='4' type-id='f0981eec' id='16fe7105' />
</array-type-def>
<array-type-def dimensions='1' type-id='8f92235e' size-in-bits='256' id='2f8b211b'>
<subrange length='8' type-id='f0981eec' id='56e0c0b1' />
</array-type-def>
<array-type-def dimensions='1' type-id='8f92235e' size-in-bits='64' id='337c1cdd'>
<subrange length='2' type-id='f0981eec' id='52efc4ef' />
</array-type-def>
<array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1536' id='38d7011e'>
<subrange length='24' type-id='f0981eec' id='fdd3342b' />
</array-type-def>
<array-type-def dimensions='1' type-id='8f92235e' size-in-bits='128' id='6f6d70c7'>
<subrange length='4' type-id='f0981eec' id='16fe7105' />
</array-type-def>
<array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='256' id='85c64d26'>
<subrange length='4' type-id='f0981eec' id='16fe7105' />
</array-type-def>
<array-type-def dimensions='1' type-id='a0eb0f08' size-in-bits='512' id='a9ead23a'>
<subrange length='8' type-id='f0981eec' id='56e0c0b1' />
</array-type-def>
<array-type-def dimensions='1' type-id='0a5bb5fe' size-in-bits='5632' id='ae280540'>
<subrange length='8' type-id='f0981eec' id='56e0c0b1' />
</array-type-def>
<array-type-def dimensions='2' type-id='9c313c2d' size-in-bits='6144' id='c0fc1ed4'>
<subrange length='4' type-id='f0981eec' id='16fe7105' />
<subrange length='24' type-id='f0981eec' id='fdd3342b' />
</array-type-def>
<array-type-def dimensions='1' type-id='b96825af' size-in-bits='256' id='d0f1c0cb'>
<subrange length='32' type-id='f0981eec' id='ae5bde82' />
</array-type-def>
<array-type-def dimensions='1' type-id='9da381c4' size-in-bits='256' id='e9de369f'>
<subrange length='4' type-id='f0981eec' id='16fe7105' />
</array-type-def>
<array-type-def dimensions='1' type-id='0a5bb5fe' size-in-bits='2816' id='ee0a54ec'>
<subrange length='4' type-id='f0981eec' id='16fe7105' />
</array-type-def>
<class-decl name='_IO_FILE' is-struct='yes' visibility='default' id='ec1ed955' is-declaration-only='yes' />
<class-decl name='pto_apply_params' size-in-bits='3072' is-struct='yes' visibility='default' id='5b4eabf0'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='function' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='y' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='z' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2944'>
<var-decl name='alpha' type-id='a0eb0f08' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3008'>
<var-decl name='beta' type-id='a0eb0f08' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_argsort_params' size-in-bits='2240' is-struct='yes' visibility='default' id='adcf6ae8'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='values' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_attend_params' size-in-bits='5184' is-struct='yes' visibility='default' id='5e9e5cf6'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='q' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='k' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='v' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2944'>
<var-decl name='mask' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3648'>
<var-decl name='slopes' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='4352'>
<var-decl name='sinks' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='5056'>
<var-decl name='scale' type-id='a0eb0f08' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='5120'>
<var-decl name='soft_cap' type-id='a0eb0f08' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_attention_params' size-in-bits='768' is-struct='yes' visibility='default' id='6fb8871a'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='queries' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='keys' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='head_size' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='scale' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='q' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='k' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='512'>
<var-decl name='v' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='640'>
<var-decl name='out' type-id='d12605aa' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_binding' size-in-bits='1408' is-struct='yes' visibility='default' id='d4823698'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='recorded' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='704'>
<var-decl name='actual' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_buffer' is-struct='yes' visibility='default' id='753e55ad' is-declaration-only='yes' />
<class-decl name='pto_builder' is-struct='yes' visibility='default' id='613e206e' is-declaration-only='yes' />
<class-decl name='pto_card_list' is-struct='yes' visibility='default' id='0e5828e6' is-declaration-only='yes' />
<class-decl name='pto_chain_params' size-in-bits='4672' is-struct='yes' visibility='default' id='1aafdf8f'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='links' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='tensor' type-id='ee0a54ec' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3648'>
<var-decl name='scalar' type-id='a9ead23a' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='4160'>
<var-decl name='function' type-id='2f8b211b' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='4416'>
<var-decl name='input' type-id='0fbe3728' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_concatenate_params' size-in-bits='2240' is-struct='yes' visibility='default' id='93d34e23'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='dimension' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='y' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_context' is-struct='yes' visibility='default' id='4d2e56fe' is-declaration-only='yes' />
<class-decl name='pto_context_params' size-in-bits='256' is-struct='yes' visibility='default' id='e1f76eb9'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='priority' type-id='3ff5601b' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='core' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='far_core' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='stack_size' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_context_status' size-in-bits='384' is-struct='yes' visibility='default' id='8fd0ec05'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='state' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='core' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='slot' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='reserved' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='run_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='preemptions' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='evictions' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_conv2d_params' size-in-bits='3200' is-struct='yes' visibility='default' id='21956866'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='activation' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='weights' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='bias' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2944'>
<var-decl name='window' type-id='1b71efa7' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_core_counters' size-in-bits='320' is-struct='yes' visibility='default' id='cd50b05c'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='jobs' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='blocks' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='far_blocks' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='busy_ns' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_device' is-struct='yes' visibility='default' id='cb62737d' is-declaration-only='yes' />
<class-decl name='pto_device_info' size-in-bits='1152' is-struct='yes' visibility='default' id='64714f36'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='name' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='bus_id' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='embedded' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='hw_version' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='driver_version' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='288'>
<var-decl name='isa_release' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='isa_digest' type-id='d0f1c0cb' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='576'>
<var-decl name='cores' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='608'>
<var-decl name='slots' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='640'>
<var-decl name='address_bits' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='672'>
<var-decl name='page_size' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='704'>
<var-decl name='max_contexts' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='736'>
<var-decl name='max_jobs' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='768'>
<var-decl name='max_after' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='800'>
<var-decl name='max_mappings' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='job_timeout_ms' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='896'>
<var-decl name='max_buffer_size' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='960'>
<var-decl name='max_code_size' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1024'>
<var-decl name='tile_capacity' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1088'>
<var-decl name='features' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1120'>
<var-decl name='hw_features' type-id='8f92235e' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_diagnostic' size-in-bits='384' is-struct='yes' visibility='default' id='56452f9c'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='severity' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='rule' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='line' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='column' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='offset' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='message' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='text' type-id='80f4b756' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_dump' is-struct='yes' visibility='default' id='b5e8abd1' is-declaration-only='yes' />
<class-decl name='pto_dump_info' size-in-bits='448' is-struct='yes' visibility='default' id='ac18b112'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='bus_id' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='time_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='cause' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='hw_version' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='isa_release' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='288'>
<var-decl name='cores' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='job_timeout_ms' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='resets' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_dump_job_info' size-in-bits='896' is-struct='yes' visibility='default' id='56f3eba6'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='job' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='context' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='slot' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='core' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='pid' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='command' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='launch' type-id='ffc04dd1' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='state' type-id='fc23fef3' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='448'>
<var-decl name='state_error' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='512'>
<var-decl name='pc' type-id='85c64d26' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='768'>
<var-decl name='pe_state' type-id='6f6d70c7' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_dump_queue_info' size-in-bits='256' is-struct='yes' visibility='default' id='eb9ba9d6'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='queue' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='status' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='error' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='submitted' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='completed' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='consumed' type-id='8f92235e' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_elementwise_params' size-in-bits='832' is-struct='yes' visibility='default' id='1b08ec68'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='operation' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='rows' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='columns' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='reserved' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='x' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='y' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='512'>
<var-decl name='z' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='640'>
<var-decl name='out' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='768'>
<var-decl name='scalar' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_event' is-struct='yes' visibility='default' id='ef364575' is-declaration-only='yes' />
<class-decl name='pto_feature_map' size-in-bits='448' is-struct='yes' visibility='default' id='7ed8b902'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='padding' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='layout' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='144'>
<var-decl name='transposed' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='batches' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='176'>
<var-decl name='depth' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='channel_groups' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='208'>
<var-decl name='height' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='width' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='240'>
<var-decl name='channels_per_group' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='filter_height' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='272'>
<var-decl name='filter_width' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='288'>
<var-decl name='stride_height' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='304'>
<var-decl name='stride_width' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='dilation_height' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='336'>
<var-decl name='dilation_width' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='352'>
<var-decl name='pad_left' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='368'>
<var-decl name='pad_right' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='pad_top' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='400'>
<var-decl name='pad_bottom' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='416'>
<var-decl name='logical_channels' type-id='149c6638' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='432'>
<var-decl name='reserved' type-id='149c6638' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_gelu_params' size-in-bits='448' is-struct='yes' visibility='default' id='c60cdaf7'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='rows' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='columns' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='x' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='out' type-id='d12605aa' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_gemm_params' size-in-bits='640' is-struct='yes' visibility='default' id='79bb51d8'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='m' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='n' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='k' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='a' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='b' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='448'>
<var-decl name='c' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='576'>
<var-decl name='bias' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_graph' is-struct='yes' visibility='default' id='4c460645' is-declaration-only='yes' />
<class-decl name='pto_im2col_params' size-in-bits='1792' is-struct='yes' visibility='default' id='42838558'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='window' type-id='1b71efa7' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_job' is-struct='yes' visibility='default' id='30f257ce' is-declaration-only='yes' />
<class-decl name='pto_kernels' is-struct='yes' visibility='default' id='7d25dfe7' is-declaration-only='yes' />
<class-decl name='pto_label' size-in-bits='32' is-struct='yes' visibility='default' id='d4fa8e4f'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='id' type-id='8f92235e' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_launch' size-in-bits='7104' is-struct='yes' visibility='default' id='db3f5808'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='program' type-id='9f2c9911' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='pe_mask' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='block_id' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='block_count' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='gpr' type-id='c0fc1ed4' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6464'>
<var-decl name='feature_map' type-id='ee631291' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6528'>
<var-decl name='trace' type-id='c27ab432' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6592'>
<var-decl name='after' type-id='3978f52f' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6656'>
<var-decl name='after_count' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6720'>
<var-decl name='code_address' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6784'>
<var-decl name='code_size' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6848'>
<var-decl name='code_entry' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6912'>
<var-decl name='after_fds' type-id='6d60f45d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='6976'>
<var-decl name='after_fd_count' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='7040'>
<var-decl name='pause_after' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_mapping' size-in-bits='320' is-struct='yes' visibility='default' id='d156db5b'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='address' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='offset' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='size' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_matmul_params' size-in-bits='5120' is-struct='yes' visibility='default' id='d75f476a'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='activation' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='a' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='b' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='bias' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2944'>
<var-decl name='scales' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3648'>
<var-decl name='offsets' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='4352'>
<var-decl name='experts' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='5056'>
<var-decl name='scale' type-id='a0eb0f08' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_matrix' size-in-bits='128' is-struct='yes' visibility='default' id='d12605aa'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='address' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='stride' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_normalize_params' size-in-bits='3008' is-struct='yes' visibility='default' id='f1136135'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='norm' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='groups' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='epsilon' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='896'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1600'>
<var-decl name='weight' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2304'>
<var-decl name='bias' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_pad_params' size-in-bits='1856' is-struct='yes' visibility='default' id='3d7869d3'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='before' type-id='85c64d26' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1792'>
<var-decl name='value' type-id='a0eb0f08' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_pool2d_params' size-in-bits='1792' is-struct='yes' visibility='default' id='5a2719ba'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='pooling' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='window' type-id='1b71efa7' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_program' is-struct='yes' visibility='default' id='25b9b8b9' is-declaration-only='yes' />
<class-decl name='pto_program_step' size-in-bits='5888' is-struct='yes' visibility='default' id='9a1aea30'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='launch' type-id='ffc04dd1' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='handler' type-id='ea56be1e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='data' type-id='eaa32e2f' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='tensor' type-id='ae280540' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_quantize_params' size-in-bits='2944' is-struct='yes' visibility='default' id='a68b9e5b'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='values' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='codes' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='scales' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='offsets' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_reduce_params' size-in-bits='1536' is-struct='yes' visibility='default' id='da3e2280'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='reduction' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_registers' size-in-bits='2304' is-struct='yes' visibility='default' id='d71a766b'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='pc' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='gpr' type-id='38d7011e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1664'>
<var-decl name='t' type-id='85c64d26' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1920'>
<var-decl name='u' type-id='85c64d26' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2176'>
<var-decl name='t_count' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2208'>
<var-decl name='u_count' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='core_state' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_repeat_params' size-in-bits='1536' is-struct='yes' visibility='default' id='291cf81b'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_result' size-in-bits='960' is-struct='yes' visibility='default' id='f77386ee'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='outcome' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='core' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='code_address' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='numeric_flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='run_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='instructions' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='blocks' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='448'>
<var-decl name='tile_blocks' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='512'>
<var-decl name='far_blocks' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='576'>
<var-decl name='trace_records' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='640'>
<var-decl name='trace_dropped' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='704'>
<var-decl name='exit_status' type-id='85c64d26' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_rms_norm_params' size-in-bits='512' is-struct='yes' visibility='default' id='b051b3a9'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='rows' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='columns' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='epsilon' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='x' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='out' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='448'>
<var-decl name='weight' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_rope_params' size-in-bits='3200' is-struct='yes' visibility='default' id='5f483326'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='dimensions' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='positions' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='divisors' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2944'>
<var-decl name='base' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2976'>
<var-decl name='frequency_scale' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3008'>
<var-decl name='magnitude' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3040'>
<var-decl name='extrapolation' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3072'>
<var-decl name='beta_fast' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3104'>
<var-decl name='beta_slow' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='3136'>
<var-decl name='original_context' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_row_softmax_params' size-in-bits='3648' is-struct='yes' visibility='default' id='54a4905f'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='scale' type-id='a6c45d85' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='mask' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2240'>
<var-decl name='slopes' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='2944'>
<var-decl name='sinks' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_rows_params' size-in-bits='2240' is-struct='yes' visibility='default' id='92b32d85'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='out' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='832'>
<var-decl name='x' type-id='0a5bb5fe' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='1536'>
<var-decl name='indices' type-id='0a5bb5fe' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_scalar' size-in-bits='128' is-struct='yes' visibility='default' id='7a2e8e1b'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='gpr' type-id='3a4fc6cd' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='offset' type-id='9da381c4' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_softmax_params' size-in-bits='448' is-struct='yes' visibility='default' id='b73de522'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='rows' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='columns' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='x' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='out' type-id='d12605aa' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_state' is-struct='yes' visibility='default' id='6264acf8' is-declaration-only='yes' />
<class-decl name='pto_step_record' size-in-bits='384' is-struct='yes' visibility='default' id='e39bebbb'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='name' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='label' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='start_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='end_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='device_ns' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_stream' is-struct='yes' visibility='default' id='82530487' is-declaration-only='yes' />
<class-decl name='pto_stream_counters' size-in-bits='384' is-struct='yes' visibility='default' id='2e87b37d'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='steps' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='jobs' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='programs' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='run_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='device_ns' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_stream_params' size-in-bits='192' is-struct='yes' visibility='default' id='75c6741e'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='cores' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='priority' type-id='3ff5601b' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='reserved' type-id='8f92235e' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_tensor' size-in-bits='704' is-struct='yes' visibility='default' id='0a5bb5fe'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='buffer' type-id='5f3aef5d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='offset' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='type' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='rank' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='shape' type-id='85c64d26' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='448'>
<var-decl name='stride' type-id='e9de369f' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_tile' size-in-bits='32' is-struct='yes' visibility='default' id='9a7990e3'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='id' type-id='8f92235e' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_tile_info' size-in-bits='448' is-struct='yes' visibility='default' id='fc123c48'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='data' type-id='eaa32e2f' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='capacity' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='layout' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='rows' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='288'>
<var-decl name='columns' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='valid_rows' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='352'>
<var-decl name='valid_columns' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='pe_mask' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='416'>
<var-decl name='published_mask' type-id='8f92235e' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_trace' is-struct='yes' visibility='default' id='40a2b3c4' is-declaration-only='yes' />
<class-decl name='pto_trace_record' size-in-bits='448' is-struct='yes' visibility='default' id='6edb2780'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='name' type-id='80f4b756' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='address' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='start_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='end_ns' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='pe' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='352'>
<var-decl name='core' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='flags' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_transpose_params' size-in-bits='448' is-struct='yes' visibility='default' id='d7d0d2ed'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='dtype' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='rows' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='columns' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='x' type-id='d12605aa' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='out' type-id='d12605aa' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_trap' is-struct='yes' visibility='default' id='66b2c9e0' is-declaration-only='yes' />
<class-decl name='pto_trap_record' size-in-bits='640' is-struct='yes' visibility='default' id='229a5244'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='pe' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='state' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='kind' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='160'>
<var-decl name='number' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='cause' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='224'>
<var-decl name='rule' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='256'>
<var-decl name='block' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='320'>
<var-decl name='pc' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='384'>
<var-decl name='fault_address' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='448'>
<var-decl name='first_unreachable' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='512'>
<var-decl name='continuation' type-id='9c313c2d' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='576'>
<var-decl name='argument' type-id='9c313c2d' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_validate_params' size-in-bits='128' is-struct='yes' visibility='default' id='91e0f970'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='flags' type-id='8f92235e' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='96'>
<var-decl name='pe_mask' type-id='8f92235e' visibility='default' />
</data-member>
</class-decl>
<class-decl name='pto_window' size-in-bits='256' is-struct='yes' visibility='default' id='1b71efa7'>
<data-member access='public' layout-offset-in-bits='0'>
<var-decl name='size' type-id='337c1cdd' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='64'>
<var-decl name='stride' type-id='337c1cdd' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='128'>
<var-decl name='dilation' type-id='337c1cdd' visibility='default' />
</data-member>
<data-member access='public' layout-offset-in-bits='192'>
<var-decl name='padding' type-id='337c1cdd' visibility='default' />
</data-member>
</class-decl>
<enum-decl name='pto_alu_op' id='37fe33cc'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_ALU_ADD' value='0' />
<enumerator name='PTO_ALU_SUB' value='1' />
<enumerator name='PTO_ALU_MUL' value='2' />
<enumerator name='PTO_ALU_DIV' value='3' />
<enumerator name='PTO_ALU_DIVU' value='4' />
<enumerator name='PTO_ALU_REM' value='5' />
<enumerator name='PTO_ALU_REMU' value='6' />
<enumerator name='PTO_ALU_MIN' value='7' />
<enumerator name='PTO_ALU_MINU' value='8' />
<enumerator name='PTO_ALU_MAX' value='9' />
<enumerator name='PTO_ALU_MAXU' value='10' />
<enumerator name='PTO_ALU_AND' value='11' />
<enumerator name='PTO_ALU_OR' value='12' />
<enumerator name='PTO_ALU_XOR' value='13' />
<enumerator name='PTO_ALU_SHL' value='14' />
<enumerator name='PTO_ALU_SHR' value='15' />
<enumerator name='PTO_ALU_SHRU' value='16' />
<enumerator name='PTO_ALU_FADD' value='17' />
<enumerator name='PTO_ALU_FSUB' value='18' />
<enumerator name='PTO_ALU_FMUL' value='19' />
<enumerator name='PTO_ALU_FDIV' value='20' />
<enumerator name='PTO_ALU_FMIN' value='21' />
<enumerator name='PTO_ALU_FMAX' value='22' />
</enum-decl>
<enum-decl name='pto_atomic_op' id='64221b03'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_ATOMIC_ADD' value='0' />
<enumerator name='PTO_ATOMIC_AND' value='1' />
<enumerator name='PTO_ATOMIC_OR' value='2' />
<enumerator name='PTO_ATOMIC_XOR' value='3' />
<enumerator name='PTO_ATOMIC_MIN' value='4' />
<enumerator name='PTO_ATOMIC_MAX' value='5' />
<enumerator name='PTO_ATOMIC_SWAP' value='6' />
</enum-decl>
<enum-decl name='pto_boundary' id='47eb24f8'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_BOUNDARY_NONE' value='0' />
<enumerator name='PTO_BOUNDARY_START' value='1' />
<enumerator name='PTO_BOUNDARY_STOP' value='2' />
</enum-decl>
<enum-decl name='pto_compare' id='a74583a9'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_EQ' value='0' />
<enumerator name='PTO_NE' value='1' />
<enumerator name='PTO_LT' value='2' />
<enumerator name='PTO_GT' value='3' />
<enumerator name='PTO_LE' value='4' />
<enumerator name='PTO_GE' value='5' />
<enumerator name='PTO_LTU' value='6' />
<enumerator name='PTO_GTU' value='7' />
<enumerator name='PTO_LEU' value='8' />
<enumerator name='PTO_GEU' value='9' />
</enum-decl>
<enum-decl name='pto_dtype' id='63bc9e72'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_FP64' value='0' />
<enumerator name='PTO_FP32' value='1' />
<enumerator name='PTO_TF32' value='2' />
<enumerator name='PTO_HF32' value='3' />
<enumerator name='PTO_FP16' value='4' />
<enumerator name='PTO_BF16' value='5' />
<enumerator name='PTO_HIF8' value='6' />
<enumerator name='PTO_E4M3' value='7' />
<enumerator name='PTO_E5M2' value='8' />
<enumerator name='PTO_E3M2' value='9' />
<enumerator name='PTO_E2M3' value='10' />
<enumerator name='PTO_E2M1X2' value='11' />
<enumerator name='PTO_E1M2X2' value='12' />
<enumerator name='PTO_E8M0' value='13' />
<enumerator name='PTO_HIF4X2' value='14' />
<enumerator name='PTO_S64' value='16' />
<enumerator name='PTO_S32' value='17' />
<enumerator name='PTO_S16' value='18' />
<enumerator name='PTO_S8' value='19' />
<enumerator name='PTO_S4X2' value='20' />
<enumerator name='PTO_U64' value='24' />
<enumerator name='PTO_U32' value='25' />
<enumerator name='PTO_U16' value='26' />
<enumerator name='PTO_U8' value='27' />
<enumerator name='PTO_U4X2' value='28' />
<enumerator name='PTO_DTYPE_NONE' value='31' />
</enum-decl>
<enum-decl name='pto_format' id='7cc96451'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_FORMAT_AUTO' value='0' />
<enumerator name='PTO_FORMAT_SOURCE' value='1' />
<enumerator name='PTO_FORMAT_IMAGE' value='2' />
<enumerator name='PTO_FORMAT_CODE' value='3' />
</enum-decl>
<enum-decl name='pto_gpr' id='3a4fc6cd'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_GPR_ZERO' value='0' />
<enumerator name='PTO_GPR_SP' value='1' />
<enumerator name='PTO_GPR_A0' value='2' />
<enumerator name='PTO_GPR_A1' value='3' />
<enumerator name='PTO_GPR_A2' value='4' />
<enumerator name='PTO_GPR_A3' value='5' />
<enumerator name='PTO_GPR_A4' value='6' />
<enumerator name='PTO_GPR_A5' value='7' />
<enumerator name='PTO_GPR_A6' value='8' />
<enumerator name='PTO_GPR_A7' value='9' />
<enumerator name='PTO_GPR_RA' value='10' />
<enumerator name='PTO_GPR_S0' value='11' />
<enumerator name='PTO_GPR_S1' value='12' />
<enumerator name='PTO_GPR_S2' value='13' />
<enumerator name='PTO_GPR_S3' value='14' />
<enumerator name='PTO_GPR_S4' value='15' />
<enumerator name='PTO_GPR_S5' value='16' />
<enumerator name='PTO_GPR_S6' value='17' />
<enumerator name='PTO_GPR_S7' value='18' />
<enumerator name='PTO_GPR_S8' value='19' />
<enumerator name='PTO_GPR_X0' value='20' />
<enumerator name='PTO_GPR_X1' value='21' />
<enumerator name='PTO_GPR_X2' value='22' />
<enumerator name='PTO_GPR_X3' value='23' />
<enumerator name='PTO_CONSTANT_FP32' value='30' />
<enumerator name='PTO_CONSTANT_FP64' value='31' />
</enum-decl>
<enum-decl name='pto_hand' id='0a7f3f17'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_HAND_T' value='0' />
<enumerator name='PTO_HAND_U' value='1' />
<enumerator name='PTO_HAND_M' value='2' />
<enumerator name='PTO_HAND_N' value='3' />
</enum-decl>
<enum-decl name='pto_option' id='3d7b1ce7'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_WITH_DTYPE' value='0' />
<enumerator name='PTO_WITH_ROWS' value='1' />
<enumerator name='PTO_WITH_COLUMNS' value='2' />
<enumerator name='PTO_WITH_PHYSICAL_COLUMNS' value='3' />
<enumerator name='PTO_WITH_CAPACITY' value='4' />
<enumerator name='PTO_WITH_SHARED' value='5' />
<enumerator name='PTO_WITH_FUNCTION' value='6' />
<enumerator name='PTO_WITH_ATTRIBUTES' value='7' />
<enumerator name='PTO_WITH_RESULT_DTYPE' value='8' />
<enumerator name='PTO_WITH_LAYOUT' value='9' />
<enumerator name='PTO_WITH_PAD' value='10' />
<enumerator name='PTO_WITH_COMPARE' value='11' />
<enumerator name='PTO_WITH_ROUNDING' value='12' />
<enumerator name='PTO_WITH_SATURATE' value='13' />
<enumerator name='PTO_WITH_PRE_QUANT' value='14' />
<enumerator name='PTO_WITH_RELU' value='15' />
<enumerator name='PTO_WITH_GROUP_N' value='16' />
<enumerator name='PTO_WITH_ROW_MAX' value='17' />
<enumerator name='PTO_WITH_GROUP_MAX' value='18' />
<enumerator name='PTO_WITH_ROW_MAX_INIT' value='19' />
<enumerator name='PTO_WITH_MAX_ABS' value='20' />
</enum-decl>
<enum-decl name='pto_trap_action' id='4af985a0'>
<underlying-type type-id='9cac1fee' />
<enumerator name='PTO_TRAP_DISCARD' value='0' />
<enumerator name='PTO_TRAP_RESUME' value='1' />
<enumerator name='PTO_TRAP_KEEP' value='2' />
</enum-decl>
<function-type size-in-bits='64' id='09380fd7'>
<parameter type-id='00ebec3e' />
<parameter type-id='eaa32e2f' />
<return type-id='48b5725f' />
</function-type>
<function-type size-in-bits='64' id='2abda638'>
<parameter type-id='d2703109' />
<parameter type-id='eaa32e2f' />
<return type-id='48b5725f' />
</function-type>
<function-type size-in-bits='64' id='8e4ceb1e'>
<parameter type-id='6570d9b6' />
<parameter type-id='eaa32e2f' />
<return type-id='4af985a0' />
</function-type>
<pointer-type-def type-id='056081a0' size-in-bits='64' id='00ebec3e' />
<pointer-type-def type-id='db5b0d9d' size-in-bits='64' id='07569715' />
<pointer-type-def type-id='61266f32' size-in-bits='64' id='0780e2c8' />
<pointer-type-def type-id='26da5bf4' size-in-bits='64' id='07be9e7a' />
<pointer-type-def type-id='cede284b' size-in-bits='64' id='08b990b3' />
<pointer-type-def type-id='98cda455' size-in-bits='64' id='0ab9f3ed' />
<pointer-type-def type-id='8e9c8ba6' size-in-bits='64' id='0c6fad64' />
<pointer-type-def type-id='cb62737d' size-in-bits='64' id='0ff1745d' />
<pointer-type-def type-id='33c5e6ba' size-in-bits='64' id='1089f4b0' />
<pointer-type-def type-id='f77386ee' size-in-bits='64' id='11e0c8d4' />
<pointer-type-def type-id='22d33b6a' size-in-bits='64' id='128645c0' />
<pointer-type-def type-id='2ae600a4' size-in-bits='64' id='1612df8a' />
<pointer-type-def type-id='40b7401c' size-in-bits='64' id='167a1502' />
<pointer-type-def type-id='6fcf6a3f' size-in-bits='64' id='1883ff0f' />
<pointer-type-def type-id='a437fdb7' size-in-bits='64' id='21243e27' />
<pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95' />
<pointer-type-def type-id='613e206e' size-in-bits='64' id='26da5bf4' />
<pointer-type-def type-id='6fddd23c' size-in-bits='64' id='3031b8a2' />
<pointer-type-def type-id='e0a9fbaf' size-in-bits='64' id='3096f25f' />
<pointer-type-def type-id='2e87b37d' size-in-bits='64' id='31554d7d' />
<pointer-type-def type-id='df3f0ee9' size-in-bits='64' id='33443cf9' />
<pointer-type-def type-id='1100ef5f' size-in-bits='64' id='3978f52f' />
<pointer-type-def type-id='d23ecc6f' size-in-bits='64' id='3ddb909f' />
<pointer-type-def type-id='c27ab432' size-in-bits='64' id='3f2981c8' />
<pointer-type-def type-id='a533a905' size-in-bits='64' id='3f5354fd' />
<pointer-type-def type-id='0e5828e6' size-in-bits='64' id='40b7401c' />
<pointer-type-def type-id='d98354f3' size-in-bits='64' id='42be919b' />
<pointer-type-def type-id='d5f57259' size-in-bits='64' id='44632b09' />
<pointer-type-def type-id='ef364575' size-in-bits='64' id='44e958c5' />
<pointer-type-def type-id='e765722b' size-in-bits='64' id='45b27793' />
<pointer-type-def type-id='4b5e0588' size-in-bits='64' id='4702de06' />
<pointer-type-def type-id='904e3235' size-in-bits='64' id='4a18e6cd' />
<pointer-type-def type-id='6570d9b6' size-in-bits='64' id='4ca69094' />
<pointer-type-def type-id='8724bfa4' size-in-bits='64' id='4cd98c8a' />
<pointer-type-def type-id='e1cbf1f1' size-in-bits='64' id='4f0dbbc1' />
<pointer-type-def type-id='cb2341ad' size-in-bits='64' id='4f802785' />
<pointer-type-def type-id='7296e8d2' size-in-bits='64' id='5b90be68' />
<pointer-type-def type-id='121e08fd' size-in-bits='64' id='5c47ea75' />
<pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae' />
<pointer-type-def type-id='f19e2e29' size-in-bits='64' id='5f026eb9' />
<pointer-type-def type-id='753e55ad' size-in-bits='64' id='5f3aef5d' />
<pointer-type-def type-id='5f3aef5d' size-in-bits='64' id='60c6f855' />
<pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df' />
<pointer-type-def type-id='bf635031' size-in-bits='64' id='64571a81' />
<pointer-type-def type-id='66b2c9e0' size-in-bits='64' id='6570d9b6' />
<pointer-type-def type-id='fcedb962' size-in-bits='64' id='67496863' />
<pointer-type-def type-id='44e958c5' size-in-bits='64' id='6a57003d' />
<pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d' />
<pointer-type-def type-id='82530487' size-in-bits='64' id='6fcf6a3f' />
<pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5' />
<pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c' />
<pointer-type-def type-id='f38e2821' size-in-bits='64' id='73c90951' />
<pointer-type-def type-id='df2a380f' size-in-bits='64' id='7476623f' />
<pointer-type-def type-id='97660c35' size-in-bits='64' id='74a514cd' />
<pointer-type-def type-id='cc8451ae' size-in-bits='64' id='784c52cc' />
<pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427' />
<pointer-type-def type-id='7be47159' size-in-bits='64' id='7b9e9809' />
<pointer-type-def type-id='aeec3e09' size-in-bits='64' id='80e5d119' />
<pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756' />
<pointer-type-def type-id='62136b37' size-in-bits='64' id='81919ea7' />
<pointer-type-def type-id='aa12d1ba' size-in-bits='64' id='822cd80b' />
<pointer-type-def type-id='a636b0f5' size-in-bits='64' id='87186f0d' />
<pointer-type-def type-id='0ff1745d' size-in-bits='64' id='901a5755' />
<pointer-type-def type-id='59262e14' size-in-bits='64' id='951acb9a' />
<pointer-type-def type-id='4c460645' size-in-bits='64' id='98cda455' />
<pointer-type-def type-id='217855c3' size-in-bits='64' id='996f3dcb' />
<pointer-type-def type-id='438e1c68' size-in-bits='64' id='9ab67be6' />
<pointer-type-def type-id='25b9b8b9' size-in-bits='64' id='9f2c9911' />
<pointer-type-def type-id='1724ed1e' size-in-bits='64' id='a32168dc' />
<pointer-type-def type-id='f9e73d14' size-in-bits='64' id='a505689a' />
<pointer-type-def type-id='b2704eee' size-in-bits='64' id='aacbfe8c' />
<pointer-type-def type-id='cd50b05c' size-in-bits='64' id='ae7b5b0a' />
<pointer-type-def type-id='b5e8abd1' size-in-bits='64' id='aeec3e09' />
<pointer-type-def type-id='f414c65e' size-in-bits='64' id='b0b4689c' />
<pointer-type-def type-id='2abda638' size-in-bits='64' id='b2d6d502' />
<pointer-type-def type-id='db3f5808' size-in-bits='64' id='b5473aee' />
<pointer-type-def type-id='09380fd7' size-in-bits='64' id='b755c183' />
<pointer-type-def type-id='aa5b84a7' size-in-bits='64' id='bb11a9f7' />
<pointer-type-def type-id='4bff6c30' size-in-bits='64' id='bd172cee' />
<pointer-type-def type-id='4d2e56fe' size-in-bits='64' id='be463c14' />
<pointer-type-def type-id='0150c584' size-in-bits='64' id='c02730ea' />
<pointer-type-def type-id='40a2b3c4' size-in-bits='64' id='c27ab432' />
<pointer-type-def type-id='0c26be88' size-in-bits='64' id='c2fe1906' />
<pointer-type-def type-id='6edb2780' size-in-bits='64' id='c34f74f6' />
<pointer-type-def type-id='c0e11b08' size-in-bits='64' id='c45db686' />
<pointer-type-def type-id='be463c14' size-in-bits='64' id='c690d59a' />
<pointer-type-def type-id='58940d7d' size-in-bits='64' id='c810fff5' />
<pointer-type-def type-id='f12f6931' size-in-bits='64' id='c8a27581' />
<pointer-type-def type-id='5c95df20' size-in-bits='64' id='c9ee1cbe' />
<pointer-type-def type-id='9f2c9911' size-in-bits='64' id='ce3537e1' />
<pointer-type-def type-id='4b3bde4b' size-in-bits='64' id='d03f12b3' />
<pointer-type-def type-id='f5701459' size-in-bits='64' id='d2703109' />
<pointer-type-def type-id='8fd0ec05' size-in-bits='64' id='d62bc935' />
<pointer-type-def type-id='7d25dfe7' size-in-bits='64' id='e0a9fbaf' />
<pointer-type-def type-id='c465459d' size-in-bits='64' id='e26cbf15' />
<pointer-type-def type-id='7b3906c6' size-in-bits='64' id='e6c5e584' />
<pointer-type-def type-id='9575ea8b' size-in-bits='64' id='e9a05b73' />
<pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f' />
<pointer-type-def type-id='fc46c1e1' size-in-bits='64' id='ee631291' />
<pointer-type-def type-id='8e4ceb1e' size-in-bits='64' id='ee7f88b8' />
<pointer-type-def type-id='6264acf8' size-in-bits='64' id='f414c65e' />
<pointer-type-def type-id='827fa0ac' size-in-bits='64' id='f4e9b2f2' />
<pointer-type-def type-id='4d957ffe' size-in-bits='64' id='f6583abc' />
<pointer-type-def type-id='30f257ce' size-in-bits='64' id='f9e73d14' />
<pointer-type-def type-id='e497e90b' size-in-bits='64' id='fc23fef3' />
<pointer-type-def type-id='f038bef9' size-in-bits='64' id='fc546629' />
<pointer-type-def type-id='9e76a1a1' size-in-bits='64' id='ffc04dd1' />
<qualified-type-def type-id='b5e8abd1' const='yes' id='0150c584' />
<qualified-type-def type-id='e39bebbb' const='yes' id='056081a0' />
<qualified-type-def type-id='a68b9e5b' const='yes' id='0c26be88' />
<qualified-type-def type-id='f9e73d14' const='yes' id='1100ef5f' />
<qualified-type-def type-id='d75f476a' const='yes' id='121e08fd' />
<qualified-type-def type-id='b051b3a9' const='yes' id='1724ed1e' />
<qualified-type-def type-id='91e0f970' const='yes' id='217855c3' />
<qualified-type-def type-id='54a4905f' const='yes' id='22d33b6a' />
<qualified-type-def type-id='95e97e5e' const='yes' id='2448a865' />
<qualified-type-def type-id='d71a766b' const='yes' id='2ae600a4' />
<qualified-type-def type-id='92b32d85' const='yes' id='33c5e6ba' />
<qualified-type-def type-id='e1f76eb9' const='yes' id='438e1c68' />
<qualified-type-def type-id='79bb51d8' const='yes' id='4b3bde4b' />
<qualified-type-def type-id='d156db5b' const='yes' id='4b5e0588' />
<qualified-type-def type-id='291cf81b' const='yes' id='4bff6c30' />
<qualified-type-def type-id='4c460645' const='yes' id='4d957ffe' />
<qualified-type-def type-id='5f483326' const='yes' id='58940d7d' />
<qualified-type-def type-id='d7d0d2ed' const='yes' id='59262e14' />
<qualified-type-def type-id='753e55ad' const='yes' id='5c95df20' />
<qualified-type-def type-id='fcedb962' const='yes' id='61266f32' />
<qualified-type-def type-id='b73de522' const='yes' id='62136b37' />
<qualified-type-def type-id='c60cdaf7' const='yes' id='6fddd23c' />
<qualified-type-def type-id='1aafdf8f' const='yes' id='7296e8d2' />
<qualified-type-def type-id='93d34e23' const='yes' id='7b3906c6' />
<qualified-type-def type-id='613e206e' const='yes' id='7be47159' />
<qualified-type-def type-id='f1136135' const='yes' id='827fa0ac' />
<qualified-type-def type-id='7d25dfe7' const='yes' id='8724bfa4' />
<qualified-type-def type-id='25b9b8b9' const='yes' id='8e9c8ba6' />
<qualified-type-def type-id='56f3eba6' const='yes' id='904e3235' />
<qualified-type-def type-id='40a2b3c4' const='yes' id='9575ea8b' />
<qualified-type-def type-id='66b2c9e0' const='yes' id='97660c35' />
<qualified-type-def type-id='a84c031d' const='yes' id='9b45d938' />
<qualified-type-def type-id='db3f5808' const='yes' id='9e76a1a1' />
<qualified-type-def type-id='42838558' const='yes' id='a437fdb7' />
<qualified-type-def type-id='21956866' const='yes' id='a533a905' />
<qualified-type-def type-id='64714f36' const='yes' id='a636b0f5' />
<qualified-type-def type-id='6fb8871a' const='yes' id='aa5b84a7' />
<qualified-type-def type-id='3d7869d3' const='yes' id='b2704eee' />
<qualified-type-def type-id='adcf6ae8' const='yes' id='bf635031' />
<qualified-type-def type-id='cb62737d' const='yes' id='c0e11b08' />
<qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d' />
<qualified-type-def type-id='5e9e5cf6' const='yes' id='c465459d' />
<qualified-type-def type-id='0e5828e6' const='yes' id='cb2341ad' />
<qualified-type-def type-id='8bb084be' const='yes' id='cc8451ae' />
<qualified-type-def type-id='d4823698' const='yes' id='cede284b' />
<qualified-type-def type-id='da3e2280' const='yes' id='d23ecc6f' />
<qualified-type-def type-id='ac18b112' const='yes' id='d5f57259' />
<qualified-type-def type-id='fc123c48' const='yes' id='d98354f3' />
<qualified-type-def type-id='5a2719ba' const='yes' id='db5b0d9d' />
<qualified-type-def type-id='0a5bb5fe' const='yes' id='df2a380f' />
<qualified-type-def type-id='5b4eabf0' const='yes' id='df3f0ee9' />
<qualified-type-def type-id='eb9ba9d6' const='yes' id='e1cbf1f1' />
<qualified-type-def type-id='6264acf8' const='yes' id='e497e90b' />
<qualified-type-def type-id='229a5244' const='yes' id='e765722b' />
<qualified-type-def type-id='9a1aea30' const='yes' id='f038bef9' />
<qualified-type-def type-id='75c6741e' const='yes' id='f12f6931' />
<qualified-type-def type-id='1b08ec68' const='yes' id='f19e2e29' />
<qualified-type-def type-id='4d2e56fe' const='yes' id='f38e2821' />
<qualified-type-def type-id='56452f9c' const='yes' id='f5701459' />
<qualified-type-def type-id='7ed8b902' const='yes' id='fc46c1e1' />
<type-decl name='bool' size-in-bits='8' id='c894953d' />
<type-decl name='char' size-in-bits='8' id='a84c031d' />
<type-decl name='double' size-in-bits='64' id='a0eb0f08' />
<type-decl name='float' size-in-bits='32' id='a6c45d85' />
<type-decl name='int' size-in-bits='32' id='95e97e5e' />
<type-decl name='long int' size-in-bits='64' id='95e97e5f' />
<type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee' />
<type-decl name='unsigned char' size-in-bits='8' id='002ac4a6' />
<type-decl name='unsigned int' size-in-bits='32' id='f0981eeb' />
<type-decl name='unsigned long int' size-in-bits='64' id='f0981eec' />
<type-decl name='unsigned short int' size-in-bits='16' id='f0981eed' />
<type-decl name='void' id='48b5725f' />
<typedef-decl name='FILE' type-id='ec1ed955' id='aa12d1ba' />
<typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65' />
<typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2' />
<typedef-decl name='__uint16_t' type-id='f0981eed' id='253c2d2a' />
<typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c' />
<typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f' />
<typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389' />
<typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b' />
<typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4' />
<typedef-decl name='pto_diagnostic_handler' type-id='b2d6d502' id='3512216a' />
<typedef-decl name='pto_label' type-id='d4fa8e4f' id='10cfe24c' />
<typedef-decl name='pto_scalar' type-id='7a2e8e1b' id='8bb084be' />
<typedef-decl name='pto_step_handler' type-id='b755c183' id='6c2b1277' />
<typedef-decl name='pto_tile' type-id='9a7990e3' id='fcedb962' />
<typedef-decl name='pto_trap_handler' type-id='ee7f88b8' id='ea56be1e' />
<typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce' />
<typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638' />
<typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e' />
<typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d' />
<typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af' />
<function-decl name='pto_add' mangled-name='pto_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_add@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_alu' mangled-name='pto_alu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_alu@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='37fe33cc' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_apply' mangled-name='pto_apply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_apply@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='33443cf9' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_argsort' mangled-name='pto_argsort' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_argsort@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='64571a81' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_assert' mangled-name='pto_assert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_assert@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<parameter type-id='a74583a9' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_atomic' mangled-name='pto_atomic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_atomic@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='64221b03' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_atomic_cas' mangled-name='pto_atomic_cas' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_atomic_cas@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_attend' mangled-name='pto_attend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_attend@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='e26cbf15' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_attention' mangled-name='pto_attention' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_attention@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<parameter type-id='bb11a9f7' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_break_if' mangled-name='pto_break_if' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_break_if@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<parameter type-id='a74583a9' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_buffer_begin_access' mangled-name='pto_buffer_begin_access' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_begin_access@@PTO_0.2'>
<parameter type-id='5f3aef5d' />
<parameter type-id='f0981eeb' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_buffer_end_access' mangled-name='pto_buffer_end_access' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_end_access@@PTO_0.2'>
<parameter type-id='5f3aef5d' />
<parameter type-id='f0981eeb' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_buffer_export' mangled-name='pto_buffer_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_export@@PTO_0.1'>
<parameter type-id='5f3aef5d' />
<parameter type-id='7292109c' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_buffer_free' mangled-name='pto_buffer_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_free@@PTO_0.1'>
<parameter type-id='5f3aef5d' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_buffer_get_address' mangled-name='pto_buffer_get_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_get_address@@PTO_0.1'>
<parameter type-id='c9ee1cbe' />
<return type-id='9c313c2d' />
</function-decl>
<function-decl name='pto_buffer_get_data' mangled-name='pto_buffer_get_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_get_data@@PTO_0.1'>
<parameter type-id='c9ee1cbe' />
<return type-id='eaa32e2f' />
</function-decl>
<function-decl name='pto_buffer_get_device' mangled-name='pto_buffer_get_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_get_device@@PTO_0.2'>
<parameter type-id='c9ee1cbe' />
<return type-id='0ff1745d' />
</function-decl>
<function-decl name='pto_buffer_get_flags' mangled-name='pto_buffer_get_flags' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_get_flags@@PTO_0.2'>
<parameter type-id='c9ee1cbe' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_buffer_get_size' mangled-name='pto_buffer_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_get_size@@PTO_0.1'>
<parameter type-id='c9ee1cbe' />
<return type-id='b59d7dce' />
</function-decl>
<function-decl name='pto_buffer_import' mangled-name='pto_buffer_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_import@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<parameter type-id='95e97e5e' />
<parameter type-id='f0981eeb' />
<parameter type-id='60c6f855' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_buffer_map' mangled-name='pto_buffer_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_map@@PTO_0.1'>
<parameter type-id='5f3aef5d' />
<parameter type-id='4702de06' />
<parameter type-id='5d6479ae' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_buffer_new' mangled-name='pto_buffer_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_new@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<parameter type-id='b59d7dce' />
<parameter type-id='f0981eeb' />
<parameter type-id='60c6f855' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_buffer_set_name' mangled-name='pto_buffer_set_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_set_name@@PTO_0.2'>
<parameter type-id='5f3aef5d' />
<parameter type-id='80f4b756' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_buffer_unmap' mangled-name='pto_buffer_unmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_buffer_unmap@@PTO_0.1'>
<parameter type-id='5f3aef5d' />
<parameter type-id='9c313c2d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_builder_finish' mangled-name='pto_builder_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_builder_finish@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='ce3537e1' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_builder_free' mangled-name='pto_builder_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_builder_free@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_builder_new' mangled-name='pto_builder_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_builder_new@@PTO_0.1'>
<parameter type-id='07be9e7a' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_card_list_free' mangled-name='pto_card_list_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_card_list_free@@PTO_0.1'>
<parameter type-id='40b7401c' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_card_list_get_count' mangled-name='pto_card_list_get_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_card_list_get_count@@PTO_0.1'>
<parameter type-id='4f802785' />
<return type-id='b59d7dce' />
</function-decl>
<function-decl name='pto_card_list_get_path' mangled-name='pto_card_list_get_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_card_list_get_path@@PTO_0.1'>
<parameter type-id='4f802785' />
<parameter type-id='b59d7dce' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_card_list_new' mangled-name='pto_card_list_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_card_list_new@@PTO_0.1'>
<parameter type-id='167a1502' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_chain' mangled-name='pto_chain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_chain@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='5b90be68' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_concatenate' mangled-name='pto_concatenate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_concatenate@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='e6c5e584' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_cancel' mangled-name='pto_context_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_cancel@@PTO_0.1'>
<parameter type-id='be463c14' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_free' mangled-name='pto_context_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_free@@PTO_0.1'>
<parameter type-id='be463c14' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_context_get_device' mangled-name='pto_context_get_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_get_device@@PTO_0.1'>
<parameter type-id='73c90951' />
<return type-id='0ff1745d' />
</function-decl>
<function-decl name='pto_context_get_status' mangled-name='pto_context_get_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_get_status@@PTO_0.2'>
<parameter type-id='be463c14' />
<parameter type-id='d62bc935' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_get_trap' mangled-name='pto_context_get_trap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_get_trap@@PTO_0.1'>
<parameter type-id='be463c14' />
<parameter type-id='4ca69094' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_new' mangled-name='pto_context_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_new@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<parameter type-id='9ab67be6' />
<parameter type-id='c690d59a' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_read_last_state' mangled-name='pto_context_read_last_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_read_last_state@@PTO_0.2'>
<parameter type-id='be463c14' />
<parameter type-id='b0b4689c' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_read_state' mangled-name='pto_context_read_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_read_state@@PTO_0.1'>
<parameter type-id='be463c14' />
<parameter type-id='b0b4689c' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_run' mangled-name='pto_context_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_run@@PTO_0.1'>
<parameter type-id='be463c14' />
<parameter type-id='ffc04dd1' />
<parameter type-id='11e0c8d4' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_set_route' mangled-name='pto_context_set_route' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_set_route@@PTO_0.1'>
<parameter type-id='be463c14' />
<parameter type-id='95e97e5e' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_context_set_trap_handler' mangled-name='pto_context_set_trap_handler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_set_trap_handler@@PTO_0.1'>
<parameter type-id='be463c14' />
<parameter type-id='ea56be1e' />
<parameter type-id='eaa32e2f' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_context_submit' mangled-name='pto_context_submit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_context_submit@@PTO_0.1'>
<parameter type-id='be463c14' />
<parameter type-id='ffc04dd1' />
<parameter type-id='a505689a' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_conv2d' mangled-name='pto_conv2d' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_conv2d@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='3f5354fd' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_copy' mangled-name='pto_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_copy@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='7476623f' />
<parameter type-id='7476623f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_dequantize' mangled-name='pto_dequantize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dequantize@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='c2fe1906' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_device_check' mangled-name='pto_device_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_check@@PTO_0.2'>
<parameter type-id='0ff1745d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_device_close' mangled-name='pto_device_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_close@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_device_describe_address' mangled-name='pto_device_describe_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_describe_address@@PTO_0.2'>
<parameter type-id='0ff1745d' />
<parameter type-id='9c313c2d' />
<parameter type-id='26a90f95' />
<parameter type-id='b59d7dce' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_device_get_fd' mangled-name='pto_device_get_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_get_fd@@PTO_0.1'>
<parameter type-id='c45db686' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_device_get_info' mangled-name='pto_device_get_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_get_info@@PTO_0.1'>
<parameter type-id='c45db686' />
<return type-id='87186f0d' />
</function-decl>
<function-decl name='pto_device_next_trap' mangled-name='pto_device_next_trap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_next_trap@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<parameter type-id='4ca69094' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_device_open' mangled-name='pto_device_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_open@@PTO_0.1'>
<parameter type-id='80f4b756' />
<parameter type-id='901a5755' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_device_read_counters' mangled-name='pto_device_read_counters' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_device_read_counters@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<parameter type-id='f0981eeb' />
<parameter type-id='ae7b5b0a' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_disassemble_instruction' mangled-name='pto_disassemble_instruction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_disassemble_instruction@@PTO_0.1'>
<parameter type-id='eaa32e2f' />
<parameter type-id='b59d7dce' />
<parameter type-id='b59d7dce' />
<parameter type-id='26a90f95' />
<return type-id='b59d7dce' />
</function-decl>
<function-decl name='pto_dtype_bits' mangled-name='pto_dtype_bits' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dtype_bits@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_dtype_from_name' mangled-name='pto_dtype_from_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dtype_from_name@@PTO_0.1'>
<parameter type-id='80f4b756' />
<return type-id='63bc9e72' />
</function-decl>
<function-decl name='pto_dtype_name' mangled-name='pto_dtype_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dtype_name@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_dump_free' mangled-name='pto_dump_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dump_free@@PTO_0.1'>
<parameter type-id='aeec3e09' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_dump_from_file' mangled-name='pto_dump_from_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dump_from_file@@PTO_0.1'>
<parameter type-id='80f4b756' />
<parameter type-id='80e5d119' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_dump_get_info' mangled-name='pto_dump_get_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dump_get_info@@PTO_0.1'>
<parameter type-id='c02730ea' />
<return type-id='44632b09' />
</function-decl>
<function-decl name='pto_dump_get_job' mangled-name='pto_dump_get_job' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dump_get_job@@PTO_0.1'>
<parameter type-id='c02730ea' />
<parameter type-id='b59d7dce' />
<return type-id='4a18e6cd' />
</function-decl>
<function-decl name='pto_dump_get_queue' mangled-name='pto_dump_get_queue' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_dump_get_queue@@PTO_0.1'>
<parameter type-id='c02730ea' />
<parameter type-id='b59d7dce' />
<return type-id='4f0dbbc1' />
</function-decl>
<function-decl name='pto_elementwise' mangled-name='pto_elementwise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_elementwise@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<parameter type-id='5f026eb9' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_else' mangled-name='pto_else' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_else@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='67496863' />
<parameter type-id='b59d7dce' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_emit' mangled-name='pto_emit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_emit@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='80f4b756' />
<parameter is-variadic='yes' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_emit_branch' mangled-name='pto_emit_branch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_emit_branch@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='80f4b756' />
<parameter type-id='10cfe24c' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_emit_code' mangled-name='pto_emit_code' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_emit_code@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='eaa32e2f' />
<parameter type-id='b59d7dce' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_event_free' mangled-name='pto_event_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_event_free@@PTO_0.2'>
<parameter type-id='44e958c5' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_event_get_time_ns' mangled-name='pto_event_get_time_ns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_event_get_time_ns@@PTO_0.2'>
<parameter type-id='44e958c5' />
<return type-id='9c313c2d' />
</function-decl>
<function-decl name='pto_event_wait' mangled-name='pto_event_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_event_wait@@PTO_0.2'>
<parameter type-id='44e958c5' />
<parameter type-id='9da381c4' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_fill' mangled-name='pto_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_fill@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='7476623f' />
<parameter type-id='a0eb0f08' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_fp32' mangled-name='pto_fp32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_fp32@@PTO_0.2'>
<parameter type-id='a6c45d85' />
<return type-id='8bb084be' />
</function-decl>
<function-decl name='pto_fp64' mangled-name='pto_fp64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_fp64@@PTO_0.2'>
<parameter type-id='a0eb0f08' />
<return type-id='8bb084be' />
</function-decl>
<function-decl name='pto_function_name' mangled-name='pto_function_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_function_name@@PTO_0.2'>
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_gather_rows' mangled-name='pto_gather_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_gather_rows@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='1089f4b0' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_gelu' mangled-name='pto_gelu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_gelu@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<parameter type-id='3031b8a2' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_gemm' mangled-name='pto_gemm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_gemm@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<parameter type-id='d03f12b3' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_gmov' mangled-name='pto_gmov' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_gmov@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_gpr_name' mangled-name='pto_gpr_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_gpr_name@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_graph_free' mangled-name='pto_graph_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_graph_free@@PTO_0.2'>
<parameter type-id='98cda455' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_if_begin' mangled-name='pto_if_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_if_begin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<parameter type-id='a74583a9' />
<parameter type-id='8bb084be' />
<parameter type-id='67496863' />
<parameter type-id='b59d7dce' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_if_end' mangled-name='pto_if_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_if_end@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='67496863' />
<parameter type-id='b59d7dce' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_im2col' mangled-name='pto_im2col' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_im2col@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='21243e27' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_imm' mangled-name='pto_imm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_imm@@PTO_0.2'>
<parameter type-id='9da381c4' />
<return type-id='8bb084be' />
</function-decl>
<function-decl name='pto_instruction_get_boundary' mangled-name='pto_instruction_get_boundary' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_instruction_get_boundary@@PTO_0.1'>
<parameter type-id='eaa32e2f' />
<parameter type-id='b59d7dce' />
<parameter type-id='b59d7dce' />
<return type-id='47eb24f8' />
</function-decl>
<function-decl name='pto_job_continue' mangled-name='pto_job_continue' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_continue@@PTO_0.2'>
<parameter type-id='f9e73d14' />
<parameter type-id='f0981eeb' />
<parameter type-id='9c313c2d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_job_export' mangled-name='pto_job_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_export@@PTO_0.1'>
<parameter type-id='f9e73d14' />
<parameter type-id='7292109c' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_job_free' mangled-name='pto_job_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_free@@PTO_0.1'>
<parameter type-id='f9e73d14' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_job_get_result' mangled-name='pto_job_get_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_get_result@@PTO_0.1'>
<parameter type-id='f9e73d14' />
<parameter type-id='11e0c8d4' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_job_pause' mangled-name='pto_job_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_pause@@PTO_0.2'>
<parameter type-id='f9e73d14' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_job_set_gpr' mangled-name='pto_job_set_gpr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_set_gpr@@PTO_0.2'>
<parameter type-id='f9e73d14' />
<parameter type-id='f0981eeb' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='9c313c2d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_job_set_pc' mangled-name='pto_job_set_pc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_set_pc@@PTO_0.2'>
<parameter type-id='f9e73d14' />
<parameter type-id='f0981eeb' />
<parameter type-id='9c313c2d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_job_wait' mangled-name='pto_job_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_wait@@PTO_0.1'>
<parameter type-id='f9e73d14' />
<parameter type-id='9da381c4' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_job_wait_pause' mangled-name='pto_job_wait_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_job_wait_pause@@PTO_0.2'>
<parameter type-id='f9e73d14' />
<parameter type-id='9da381c4' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_kernels_free' mangled-name='pto_kernels_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_kernels_free@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_kernels_get_run_ns' mangled-name='pto_kernels_get_run_ns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_kernels_get_run_ns@@PTO_0.1'>
<parameter type-id='4cd98c8a' />
<return type-id='9c313c2d' />
</function-decl>
<function-decl name='pto_kernels_new' mangled-name='pto_kernels_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_kernels_new@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<parameter type-id='f0981eeb' />
<parameter type-id='3096f25f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_label_new' mangled-name='pto_label_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_label_new@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<return type-id='10cfe24c' />
</function-decl>
<function-decl name='pto_label_place' mangled-name='pto_label_place' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_label_place@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='10cfe24c' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_last_error' mangled-name='pto_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_last_error@@PTO_0.1'>
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_launch_set_gpr' mangled-name='pto_launch_set_gpr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_launch_set_gpr@@PTO_0.2'>
<parameter type-id='b5473aee' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='9c313c2d' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_loop_begin' mangled-name='pto_loop_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_loop_begin@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<parameter type-id='67496863' />
<parameter type-id='b59d7dce' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_loop_end' mangled-name='pto_loop_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_loop_end@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='67496863' />
<parameter type-id='b59d7dce' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_madd' mangled-name='pto_madd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_madd@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_mask' mangled-name='pto_mask' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_mask@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='f0981eeb' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_matmul' mangled-name='pto_matmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_matmul@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='5c47ea75' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_mgather' mangled-name='pto_mgather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_mgather@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_mgather_cas' mangled-name='pto_mgather_cas' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_mgather_cas@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_mgather_mask' mangled-name='pto_mgather_mask' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_mgather_mask@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_mscatter' mangled-name='pto_mscatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_mscatter@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<parameter type-id='fcedb962' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_mscatter_mask' mangled-name='pto_mscatter_mask' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_mscatter_mask@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_mul' mangled-name='pto_mul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_mul@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_normalize' mangled-name='pto_normalize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_normalize@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='f4e9b2f2' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_nth_result' mangled-name='pto_nth_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_nth_result@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_operation' mangled-name='pto_operation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_operation@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='80f4b756' />
<parameter type-id='0780e2c8' />
<parameter type-id='b59d7dce' />
<parameter type-id='784c52cc' />
<parameter type-id='b59d7dce' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_pad' mangled-name='pto_pad' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_pad@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='aacbfe8c' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_pe' mangled-name='pto_pe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_pe@@PTO_0.2'>
<parameter type-id='f0981eeb' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_pool2d' mangled-name='pto_pool2d' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_pool2d@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='07569715' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_check' mangled-name='pto_program_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_check@@PTO_0.1'>
<parameter type-id='0c6fad64' />
<parameter type-id='996f3dcb' />
<parameter type-id='3512216a' />
<parameter type-id='eaa32e2f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_disassemble' mangled-name='pto_program_disassemble' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_disassemble@@PTO_0.1'>
<parameter type-id='0c6fad64' />
<parameter type-id='f0981eeb' />
<parameter type-id='822cd80b' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_from_code' mangled-name='pto_program_from_code' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_from_code@@PTO_0.1'>
<parameter type-id='eaa32e2f' />
<parameter type-id='b59d7dce' />
<parameter type-id='b59d7dce' />
<parameter type-id='ce3537e1' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_from_file' mangled-name='pto_program_from_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_from_file@@PTO_0.1'>
<parameter type-id='80f4b756' />
<parameter type-id='7cc96451' />
<parameter type-id='3512216a' />
<parameter type-id='eaa32e2f' />
<parameter type-id='ce3537e1' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_from_image' mangled-name='pto_program_from_image' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_from_image@@PTO_0.1'>
<parameter type-id='eaa32e2f' />
<parameter type-id='b59d7dce' />
<parameter type-id='80f4b756' />
<parameter type-id='ce3537e1' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_from_source' mangled-name='pto_program_from_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_from_source@@PTO_0.1'>
<parameter type-id='80f4b756' />
<parameter type-id='b59d7dce' />
<parameter type-id='80f4b756' />
<parameter type-id='3512216a' />
<parameter type-id='eaa32e2f' />
<parameter type-id='ce3537e1' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_get_code' mangled-name='pto_program_get_code' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_get_code@@PTO_0.1'>
<parameter type-id='0c6fad64' />
<parameter type-id='78c01427' />
<return type-id='eaa32e2f' />
</function-decl>
<function-decl name='pto_program_get_entry' mangled-name='pto_program_get_entry' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_get_entry@@PTO_0.1'>
<parameter type-id='0c6fad64' />
<return type-id='b59d7dce' />
</function-decl>
<function-decl name='pto_program_get_file' mangled-name='pto_program_get_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_get_file@@PTO_0.2'>
<parameter type-id='0c6fad64' />
<parameter type-id='b59d7dce' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_program_get_line' mangled-name='pto_program_get_line' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_get_line@@PTO_0.1'>
<parameter type-id='0c6fad64' />
<parameter type-id='b59d7dce' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_program_get_name' mangled-name='pto_program_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_get_name@@PTO_0.1'>
<parameter type-id='0c6fad64' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_program_ref' mangled-name='pto_program_ref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_ref@@PTO_0.1'>
<parameter type-id='9f2c9911' />
<return type-id='9f2c9911' />
</function-decl>
<function-decl name='pto_program_to_image' mangled-name='pto_program_to_image' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_to_image@@PTO_0.1'>
<parameter type-id='0c6fad64' />
<parameter type-id='63e171df' />
<parameter type-id='78c01427' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_program_unref' mangled-name='pto_program_unref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_unref@@PTO_0.1'>
<parameter type-id='9f2c9911' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_program_validate' mangled-name='pto_program_validate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_program_validate@@PTO_0.1'>
<parameter type-id='9f2c9911' />
<parameter type-id='996f3dcb' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_quantize' mangled-name='pto_quantize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_quantize@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='c2fe1906' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_reduce' mangled-name='pto_reduce' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_reduce@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='3ddb909f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_reg' mangled-name='pto_reg' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_reg@@PTO_0.2'>
<parameter type-id='3a4fc6cd' />
<return type-id='8bb084be' />
</function-decl>
<function-decl name='pto_reg_plus' mangled-name='pto_reg_plus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_reg_plus@@PTO_0.2'>
<parameter type-id='3a4fc6cd' />
<parameter type-id='9da381c4' />
<return type-id='8bb084be' />
</function-decl>
<function-decl name='pto_repack' mangled-name='pto_repack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_repack@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='7476623f' />
<parameter type-id='7476623f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_repeat' mangled-name='pto_repeat' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_repeat@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='bd172cee' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_rms_norm' mangled-name='pto_rms_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_rms_norm@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<parameter type-id='a32168dc' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_room' mangled-name='pto_room' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_room@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='f0981eeb' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_rope' mangled-name='pto_rope' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_rope@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='c810fff5' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_row_softmax' mangled-name='pto_row_softmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_row_softmax@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='128645c0' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_rule_adr' mangled-name='pto_rule_adr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_rule_adr@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_rule_decision' mangled-name='pto_rule_decision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_rule_decision@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_rule_name' mangled-name='pto_rule_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_rule_name@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_rule_text' mangled-name='pto_rule_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_rule_text@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_scalar_compare' mangled-name='pto_scalar_compare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_scalar_compare@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='8bb084be' />
<parameter type-id='a74583a9' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_scalar_convert' mangled-name='pto_scalar_convert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_scalar_convert@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<parameter type-id='63bc9e72' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_scalar_load' mangled-name='pto_scalar_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_scalar_load@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_scalar_select' mangled-name='pto_scalar_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_scalar_select@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_scalar_store' mangled-name='pto_scalar_store' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_scalar_store@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_scatter_rows' mangled-name='pto_scatter_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_scatter_rows@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='1089f4b0' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_set' mangled-name='pto_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_set@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_shared' mangled-name='pto_shared' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_shared@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='f0981eeb' />
<parameter type-id='63bc9e72' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_softmax' mangled-name='pto_softmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_softmax@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<parameter type-id='81919ea7' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_source_position' mangled-name='pto_source_position' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_source_position@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='80f4b756' />
<parameter type-id='f0981eeb' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_state_free' mangled-name='pto_state_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_free@@PTO_0.1'>
<parameter type-id='f414c65e' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_state_from_image' mangled-name='pto_state_from_image' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_from_image@@PTO_0.1'>
<parameter type-id='eaa32e2f' />
<parameter type-id='b59d7dce' />
<parameter type-id='b0b4689c' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_state_get_code_address' mangled-name='pto_state_get_code_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_get_code_address@@PTO_0.1'>
<parameter type-id='fc23fef3' />
<parameter type-id='5d6479ae' />
<return type-id='9c313c2d' />
</function-decl>
<function-decl name='pto_state_get_image' mangled-name='pto_state_get_image' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_get_image@@PTO_0.1'>
<parameter type-id='fc23fef3' />
<parameter type-id='78c01427' />
<return type-id='eaa32e2f' />
</function-decl>
<function-decl name='pto_state_get_record' mangled-name='pto_state_get_record' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_get_record@@PTO_0.1'>
<parameter type-id='fc23fef3' />
<parameter type-id='f0981eeb' />
<return type-id='45b27793' />
</function-decl>
<function-decl name='pto_state_get_registers' mangled-name='pto_state_get_registers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_get_registers@@PTO_0.1'>
<parameter type-id='fc23fef3' />
<parameter type-id='f0981eeb' />
<return type-id='1612df8a' />
</function-decl>
<function-decl name='pto_state_get_shared' mangled-name='pto_state_get_shared' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_get_shared@@PTO_0.1'>
<parameter type-id='fc23fef3' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<return type-id='42be919b' />
</function-decl>
<function-decl name='pto_state_get_tile' mangled-name='pto_state_get_tile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_state_get_tile@@PTO_0.1'>
<parameter type-id='fc23fef3' />
<parameter type-id='f0981eeb' />
<parameter type-id='0a7f3f17' />
<parameter type-id='f0981eeb' />
<return type-id='42be919b' />
</function-decl>
<function-decl name='pto_stream_begin_graph' mangled-name='pto_stream_begin_graph' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_begin_graph@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_cancel' mangled-name='pto_stream_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_cancel@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_end_graph' mangled-name='pto_stream_end_graph' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_end_graph@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='0ab9f3ed' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_free' mangled-name='pto_stream_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_free@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_stream_new' mangled-name='pto_stream_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_new@@PTO_0.2'>
<parameter type-id='0ff1745d' />
<parameter type-id='c8a27581' />
<parameter type-id='1883ff0f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_read_counters' mangled-name='pto_stream_read_counters' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_read_counters@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='31554d7d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_record_event' mangled-name='pto_stream_record_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_record_event@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='6a57003d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_run_graph' mangled-name='pto_stream_run_graph' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_run_graph@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='f6583abc' />
<parameter type-id='08b990b3' />
<parameter type-id='b59d7dce' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_run_program' mangled-name='pto_stream_run_program' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_run_program@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='fc546629' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_set_label' mangled-name='pto_stream_set_label' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_set_label@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='80f4b756' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_set_trace' mangled-name='pto_stream_set_trace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_set_trace@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='6c2b1277' />
<parameter type-id='eaa32e2f' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_wait' mangled-name='pto_stream_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_wait@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='9da381c4' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_stream_wait_event' mangled-name='pto_stream_wait_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_stream_wait_event@@PTO_0.2'>
<parameter type-id='6fcf6a3f' />
<parameter type-id='44e958c5' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_tabs' mangled-name='pto_tabs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tabs@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tadd' mangled-name='pto_tadd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tadd@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tadds' mangled-name='pto_tadds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tadds@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tand' mangled-name='pto_tand' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tand@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tands' mangled-name='pto_tands' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tands@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tci' mangled-name='pto_tci' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tci@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<parameter type-id='c894953d' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcmp' mangled-name='pto_tcmp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcmp@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='a74583a9' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcmps' mangled-name='pto_tcmps' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcmps@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='a74583a9' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolargmax' mangled-name='pto_tcolargmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolargmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolargmin' mangled-name='pto_tcolargmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolargmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpand' mangled-name='pto_tcolexpand' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpand@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpandadd' mangled-name='pto_tcolexpandadd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpandadd@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpanddiv' mangled-name='pto_tcolexpanddiv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpanddiv@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpandexpdif' mangled-name='pto_tcolexpandexpdif' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpandexpdif@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpandmax' mangled-name='pto_tcolexpandmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpandmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpandmin' mangled-name='pto_tcolexpandmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpandmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpandmul' mangled-name='pto_tcolexpandmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpandmul@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolexpandsub' mangled-name='pto_tcolexpandsub' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolexpandsub@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolmax' mangled-name='pto_tcolmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolmin' mangled-name='pto_tcolmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolprod' mangled-name='pto_tcolprod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolprod@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcolsum' mangled-name='pto_tcolsum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcolsum@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tconcat' mangled-name='pto_tconcat' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tconcat@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tcvt' mangled-name='pto_tcvt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tcvt@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='63bc9e72' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tdequant' mangled-name='pto_tdequant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tdequant@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tdiv' mangled-name='pto_tdiv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tdiv@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tdivs' mangled-name='pto_tdivs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tdivs@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tensor_dense' mangled-name='pto_tensor_dense' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tensor_dense@@PTO_0.2'>
<parameter type-id='5f3aef5d' />
<parameter type-id='9c313c2d' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='713a56f5' />
<return type-id='0a5bb5fe' />
</function-decl>
<function-decl name='pto_tensor_slice' mangled-name='pto_tensor_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tensor_slice@@PTO_0.2'>
<parameter type-id='0a5bb5fe' />
<parameter type-id='f0981eeb' />
<parameter type-id='9c313c2d' />
<parameter type-id='9c313c2d' />
<return type-id='0a5bb5fe' />
</function-decl>
<function-decl name='pto_tensor_transpose' mangled-name='pto_tensor_transpose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tensor_transpose@@PTO_0.2'>
<parameter type-id='0a5bb5fe' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<return type-id='0a5bb5fe' />
</function-decl>
<function-decl name='pto_texp' mangled-name='pto_texp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_texp@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_texpands' mangled-name='pto_texpands' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_texpands@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_textract' mangled-name='pto_textract' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_textract@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tfillpad' mangled-name='pto_tfillpad' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tfillpad@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tfma' mangled-name='pto_tfma' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tfma@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tgather' mangled-name='pto_tgather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tgather@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tgemv' mangled-name='pto_tgemv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tgemv@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tgemv_acc' mangled-name='pto_tgemv_acc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tgemv_acc@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tgemv_bias' mangled-name='pto_tgemv_bias' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tgemv_bias@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tgemv_mx' mangled-name='pto_tgemv_mx' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tgemv_mx@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tgemv_mx_acc' mangled-name='pto_tgemv_mx_acc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tgemv_mx_acc@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tgemv_mx_bias' mangled-name='pto_tgemv_mx_bias' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tgemv_mx_bias@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_thistogram' mangled-name='pto_thistogram' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_thistogram@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_thread_id' mangled-name='pto_thread_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_thread_id@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='3a4fc6cd' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_tile_columns' mangled-name='pto_tile_columns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tile_columns@@PTO_0.1'>
<parameter type-id='7b9e9809' />
<parameter type-id='fcedb962' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_tile_dtype' mangled-name='pto_tile_dtype' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tile_dtype@@PTO_0.1'>
<parameter type-id='7b9e9809' />
<parameter type-id='fcedb962' />
<return type-id='63bc9e72' />
</function-decl>
<function-decl name='pto_tile_rows' mangled-name='pto_tile_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tile_rows@@PTO_0.1'>
<parameter type-id='7b9e9809' />
<parameter type-id='fcedb962' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_timg2col' mangled-name='pto_timg2col' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_timg2col@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tinsert' mangled-name='pto_tinsert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tinsert@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tload' mangled-name='pto_tload' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tload@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tlog' mangled-name='pto_tlog' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tlog@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmatmul' mangled-name='pto_tmatmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmatmul@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmatmul_acc' mangled-name='pto_tmatmul_acc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmatmul_acc@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmatmul_bias' mangled-name='pto_tmatmul_bias' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmatmul_bias@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmatmul_mx' mangled-name='pto_tmatmul_mx' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmatmul_mx@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmatmul_mx_acc' mangled-name='pto_tmatmul_mx_acc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmatmul_mx_acc@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmatmul_mx_bias' mangled-name='pto_tmatmul_mx_bias' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmatmul_mx_bias@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmax' mangled-name='pto_tmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmaxs' mangled-name='pto_tmaxs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmaxs@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmin' mangled-name='pto_tmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmins' mangled-name='pto_tmins' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmins@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmov' mangled-name='pto_tmov' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmov@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmrgsort' mangled-name='pto_tmrgsort' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmrgsort@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='c894953d' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmul' mangled-name='pto_tmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmul@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tmuls' mangled-name='pto_tmuls' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tmuls@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tneg' mangled-name='pto_tneg' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tneg@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tnot' mangled-name='pto_tnot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tnot@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tor' mangled-name='pto_tor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tor@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tors' mangled-name='pto_tors' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tors@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tpartadd' mangled-name='pto_tpartadd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tpartadd@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tpartmax' mangled-name='pto_tpartmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tpartmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tpartmin' mangled-name='pto_tpartmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tpartmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tpartmul' mangled-name='pto_tpartmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tpartmul@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tprefetch' mangled-name='pto_tprefetch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tprefetch@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_tquant' mangled-name='pto_tquant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tquant@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='63bc9e72' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trace_clear' mangled-name='pto_trace_clear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trace_clear@@PTO_0.1'>
<parameter type-id='c27ab432' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trace_free' mangled-name='pto_trace_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trace_free@@PTO_0.1'>
<parameter type-id='c27ab432' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_trace_get_count' mangled-name='pto_trace_get_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trace_get_count@@PTO_0.1'>
<parameter type-id='e9a05b73' />
<return type-id='b59d7dce' />
</function-decl>
<function-decl name='pto_trace_get_record' mangled-name='pto_trace_get_record' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trace_get_record@@PTO_0.1'>
<parameter type-id='e9a05b73' />
<parameter type-id='b59d7dce' />
<parameter type-id='c34f74f6' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trace_new' mangled-name='pto_trace_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trace_new@@PTO_0.1'>
<parameter type-id='0ff1745d' />
<parameter type-id='b59d7dce' />
<parameter type-id='3f2981c8' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_transpose' mangled-name='pto_transpose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_transpose@@PTO_0.1'>
<parameter type-id='e0a9fbaf' />
<parameter type-id='951acb9a' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trap_discard' mangled-name='pto_trap_discard' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_discard@@PTO_0.1'>
<parameter type-id='6570d9b6' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trap_free' mangled-name='pto_trap_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_free@@PTO_0.1'>
<parameter type-id='6570d9b6' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_trap_get_cause' mangled-name='pto_trap_get_cause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_get_cause@@PTO_0.2'>
<parameter type-id='74a514cd' />
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_trap_get_code_address' mangled-name='pto_trap_get_code_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_get_code_address@@PTO_0.1'>
<parameter type-id='74a514cd' />
<return type-id='9c313c2d' />
</function-decl>
<function-decl name='pto_trap_get_context' mangled-name='pto_trap_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_get_context@@PTO_0.1'>
<parameter type-id='74a514cd' />
<return type-id='be463c14' />
</function-decl>
<function-decl name='pto_trap_get_first' mangled-name='pto_trap_get_first' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_get_first@@PTO_0.1'>
<parameter type-id='74a514cd' />
<return type-id='45b27793' />
</function-decl>
<function-decl name='pto_trap_get_message' mangled-name='pto_trap_get_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_get_message@@PTO_0.1'>
<parameter type-id='74a514cd' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_trap_get_record' mangled-name='pto_trap_get_record' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_get_record@@PTO_0.1'>
<parameter type-id='74a514cd' />
<parameter type-id='f0981eeb' />
<return type-id='45b27793' />
</function-decl>
<function-decl name='pto_trap_get_sequence' mangled-name='pto_trap_get_sequence' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_get_sequence@@PTO_0.1'>
<parameter type-id='74a514cd' />
<return type-id='9c313c2d' />
</function-decl>
<function-decl name='pto_trap_kind_name' mangled-name='pto_trap_kind_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_kind_name@@PTO_0.1'>
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_trap_resume' mangled-name='pto_trap_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_resume@@PTO_0.1'>
<parameter type-id='6570d9b6' />
<parameter type-id='a505689a' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trap_resume_and_pause' mangled-name='pto_trap_resume_and_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_resume_and_pause@@PTO_0.2'>
<parameter type-id='6570d9b6' />
<parameter type-id='9c313c2d' />
<parameter type-id='a505689a' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trap_set_gpr' mangled-name='pto_trap_set_gpr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_set_gpr@@PTO_0.1'>
<parameter type-id='6570d9b6' />
<parameter type-id='f0981eeb' />
<parameter type-id='3a4fc6cd' />
<parameter type-id='9c313c2d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trap_set_pc' mangled-name='pto_trap_set_pc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trap_set_pc@@PTO_0.1'>
<parameter type-id='6570d9b6' />
<parameter type-id='f0981eeb' />
<parameter type-id='9c313c2d' />
<return type-id='95e97e5e' />
</function-decl>
<function-decl name='pto_trecip' mangled-name='pto_trecip' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trecip@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trelu' mangled-name='pto_trelu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trelu@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trem' mangled-name='pto_trem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trem@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trems' mangled-name='pto_trems' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trems@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowargmax' mangled-name='pto_trowargmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowargmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowargmin' mangled-name='pto_trowargmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowargmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpand' mangled-name='pto_trowexpand' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpand@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpandadd' mangled-name='pto_trowexpandadd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpandadd@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpanddiv' mangled-name='pto_trowexpanddiv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpanddiv@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpandexpdif' mangled-name='pto_trowexpandexpdif' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpandexpdif@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpandmax' mangled-name='pto_trowexpandmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpandmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpandmin' mangled-name='pto_trowexpandmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpandmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpandmul' mangled-name='pto_trowexpandmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpandmul@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowexpandsub' mangled-name='pto_trowexpandsub' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowexpandsub@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowmax' mangled-name='pto_trowmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowmax@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowmin' mangled-name='pto_trowmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowmin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowprod' mangled-name='pto_trowprod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowprod@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trowsum' mangled-name='pto_trowsum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trowsum@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_trsqrt' mangled-name='pto_trsqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_trsqrt@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tscatter' mangled-name='pto_tscatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tscatter@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tsel' mangled-name='pto_tsel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tsel@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tsels' mangled-name='pto_tsels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tsels@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tshl' mangled-name='pto_tshl' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tshl@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tshls' mangled-name='pto_tshls' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tshls@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tshr' mangled-name='pto_tshr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tshr@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tshrs' mangled-name='pto_tshrs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tshrs@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tsort' mangled-name='pto_tsort' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tsort@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='f0981eeb' />
<parameter type-id='c894953d' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tsqrt' mangled-name='pto_tsqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tsqrt@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tstore' mangled-name='pto_tstore' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tstore@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_tsub' mangled-name='pto_tsub' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tsub@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_tsubs' mangled-name='pto_tsubs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_tsubs@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_ttrans' mangled-name='pto_ttrans' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_ttrans@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_ttri' mangled-name='pto_ttri' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_ttri@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<parameter type-id='8bb084be' />
<parameter type-id='c894953d' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_txor' mangled-name='pto_txor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_txor@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='fcedb962' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_txors' mangled-name='pto_txors' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_txors@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='fcedb962' />
<parameter type-id='8bb084be' />
<return type-id='fcedb962' />
</function-decl>
<function-decl name='pto_type_block_bytes' mangled-name='pto_type_block_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_type_block_bytes@@PTO_0.2'>
<parameter type-id='f0981eeb' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_type_block_elements' mangled-name='pto_type_block_elements' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_type_block_elements@@PTO_0.2'>
<parameter type-id='f0981eeb' />
<return type-id='f0981eeb' />
</function-decl>
<function-decl name='pto_type_name' mangled-name='pto_type_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_type_name@@PTO_0.2'>
<parameter type-id='f0981eeb' />
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_version' mangled-name='pto_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_version@@PTO_0.1'>
<return type-id='80f4b756' />
</function-decl>
<function-decl name='pto_while_begin' mangled-name='pto_while_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_while_begin@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<parameter type-id='a74583a9' />
<parameter type-id='8bb084be' />
<parameter type-id='67496863' />
<parameter type-id='b59d7dce' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_with' mangled-name='pto_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_with@@PTO_0.1'>
<parameter type-id='26da5bf4' />
<parameter type-id='3d7b1ce7' />
<parameter type-id='8f92235e' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_with_shape' mangled-name='pto_with_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_with_shape@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='63bc9e72' />
<parameter type-id='f0981eeb' />
<parameter type-id='f0981eeb' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_with_valid_columns' mangled-name='pto_with_valid_columns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_with_valid_columns@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
<function-decl name='pto_with_valid_rows' mangled-name='pto_with_valid_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='pto_with_valid_rows@@PTO_0.2'>
<parameter type-id='26da5bf4' />
<parameter type-id='8bb084be' />
<return type-id='48b5725f' />
</function-decl>
</abi-instr>
</abi-corpus>
