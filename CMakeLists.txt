cmake_minimum_required(VERSION 3.16)
project(yolo_bev_ros)

set(message_packages builtin_interfaces sensor_msgs std_msgs)
foreach(package ament_cmake ament_cmake_python rosidl_default_generators ${message_packages})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})

# The generator has made the Python package already. Ours goes on top, and replaces its empty __init__.py.
set(python_package ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
install(DIRECTORY yolo_bev_ros/ DESTINATION ${python_package}
  PATTERN __pycache__ EXCLUDE PATTERN msg_definitions EXCLUDE)
install(DIRECTORY msg/ DESTINATION ${python_package}/msg_definitions)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/detect_node scripts/follow_node scripts/yolo-bev DESTINATION lib/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
